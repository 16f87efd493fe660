from django.contrib.auth.base_user import AbstractBaseUser
from django.contrib.auth.models import AnonymousUser

from accounts.models import Account
from catalog.models import Starrer


def account_of(user: AbstractBaseUser | AnonymousUser) -> Account | None:
    return Account.objects.select_related("starrer").filter(user=user.pk).first() if user.is_authenticated else None


def starrer_of(user: AbstractBaseUser | AnonymousUser) -> Starrer | None:
    """Whose stars are this visitor's. A login that was merely typed gives no access to private stars."""
    account = account_of(user)
    if account is None or account.starrer is None or (account.starrer.private and account.proof == Account.Proof.NONE):
        return None
    return account.starrer
