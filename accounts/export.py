"""The account's and the stars' share of a person's export."""

from typing import Any

from django.contrib.auth.models import User
from django.db.models import F

from accounts.people import account_of, starrer_of
from catalog.models import Repo, Starrer
from catalog.uploads import DETAILS


def sections(user: User) -> dict[str, Any]:
    return {
        "account": _account(user),
        "stars": _stars(user),
        "imported_stars": _imported_stars(user),
        "uploaded_details": _uploaded_details(user),
    }


def _account(user: User) -> dict[str, Any]:
    account, starrer = account_of(user), starrer_of(user)
    return {
        "invited_as": user.first_name or None,
        "joined_at": user.date_joined,
        "signed_in_at": user.last_login,
        "synced_at": account and account.synced_at,
        "github_ids": list(user.social_auth.values_list("uid", flat=True)),
        "login": starrer and starrer.login,
        "stars_are_private": starrer and starrer.private,
    }


def _stars(user: User) -> list[Any]:
    return _stars_of(starrer_of(user))


def _imported_stars(user: User) -> list[Any]:
    account = account_of(user)
    own = account.own_starrer if account else None
    return _stars_of(Starrer.objects.copies_of(own.login).exclude(pk=own.pk).first() if own else None)


def _stars_of(starrer: Starrer | None) -> list[Any]:
    if starrer is None:
        return []
    stars = starrer.stars.order_by("-starred_at").values("starred_at", "exact", full_name=F("repo__full_name"))
    return [star | {"full_name": star["full_name"].partition("~")[0]} for star in stars]


def _uploaded_details(user: User) -> list[Any]:
    repos = Repo.objects.filter(uploader__accounts__user=user).order_by("full_name")
    return [{"full_name": repo.plain_name} | {field: getattr(repo, field) for field in DETAILS} for repo in repos]
