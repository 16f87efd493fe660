from django.contrib.auth.base_user import AbstractBaseUser
from django.contrib.auth.models import AnonymousUser, User
from django.db import transaction

from accounts.models import Account
from catalog.github.star_lists import keep
from catalog.models import StarList, Starrer


def account_of(user: AbstractBaseUser | AnonymousUser) -> Account | None:
    return Account.objects.select_related("starrer").filter(user=user.pk).first() if user.is_authenticated else None


def starrer_of(user: AbstractBaseUser | AnonymousUser) -> Starrer | None:
    """Whose stars are this visitor's. A login that was merely typed gives no access to private stars."""
    account = account_of(user)
    if account is None or account.starrer is None or (account.starrer.private and account.proof == Account.Proof.NONE):
        return None
    return account.starrer


@transaction.atomic
def tie(user: User, starrer: Starrer, proof: Account.Proof) -> Account:
    """From now on these stars are this user's, and their own sync keeps them fresh."""
    let_go(user)
    if starrer.github_id:
        if not StarList.objects.filter(starrer=starrer, read_at__isnull=False).exists():
            starrer.private = True  # Until a sync has seen that they are public.
        starrer.enrolled = True
        starrer.save(update_fields=["private", "enrolled"])
        keep(starrer, StarList.Keeper.ACCOUNT)
    fresh = {"starrer": starrer, "proof": proof, "sealed_tokens": "", "stage": Account.Stage.IDLE, "problem": ""}
    return Account.objects.update_or_create(user=user, defaults=fresh | {"due_at": None})[0]


def let_go(user: User) -> None:
    """A login that was only typed may be somebody else's, so its stars go back to the crawl and are not deleted."""
    typed = Account.objects.filter(user=user, proof=Account.Proof.NONE).values("starrer")
    still_held = Account.objects.exclude(user=user).exclude(starrer=None).values("starrer")
    StarList.objects.filter(starrer__in=typed).exclude(starrer__in=still_held).update(keeper=StarList.Keeper.CRAWL)
