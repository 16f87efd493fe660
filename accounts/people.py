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


def is_private(user: AbstractBaseUser | AnonymousUser) -> bool:
    """Whether what this visitor looks at must change nothing that others can see."""
    return bool((starrer := starrer_of(user)) and starrer.private)


def name_of(user: User) -> str:
    """For the admin. A GitHub user's username is only their id."""
    own = user.account.own_starrer if hasattr(user, "account") else None
    return user.first_name or (own.login if own else user.username)


@transaction.atomic
def link(user: User, starrer: Starrer, proof: Account.Proof) -> Account:
    """From now on these stars are this user's, and their own sync keeps them fresh. Typing a login enrols nobody."""
    earlier = account_of(user)
    fresh = {"starrer": starrer, "proof": proof, "sealed_tokens": "", "stage": Account.Stage.IDLE, "problem": ""}
    account = Account.objects.update_or_create(user=user, defaults=fresh | {"due_at": None})[0]
    if proof != Account.Proof.NONE:
        if not StarList.objects.filter(starrer=starrer, read_at__isnull=False).exists():
            starrer.private = True  # Until a sync has seen that they are public.
        starrer.enrolled = starrer.claimed = True
        starrer.save(update_fields=["private", "enrolled", "claimed"])
    if starrer.github_id:
        keep(starrer, StarList.Maintainer.ACCOUNT)
    if earlier and earlier.starrer and earlier.starrer != starrer:
        unlink(earlier.starrer)
    return account


def unlink(starrer: Starrer) -> None:
    """For stars that an account has just left. If it had only typed the login, they go back to where they were."""
    if starrer.claimed:
        if not starrer.accounts.exclude(proof=Account.Proof.NONE).exists():
            starrer.delete()
    elif not starrer.accounts.exists():
        maintainer = StarList.Maintainer.CRAWL if starrer.enrolled else StarList.Maintainer.LOOKUP
        StarList.objects.filter(starrer=starrer).update(maintainer=maintainer)
