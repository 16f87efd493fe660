"""Everything that the site holds on a person. Each app registers its share in its own `export.py`."""

from collections.abc import Callable
from typing import Any

from django.contrib.auth.models import User
from django.db.models import F
from django.utils.module_loading import autodiscover_modules

from accounts.people import account_of, starrer_of
from catalog.models import Starrer

Section = Callable[[User], Any]
_sections: dict[str, Section] = {}


def section(name: str) -> Callable[[Section], Section]:
    """Put what the decorated function returns for a user in their export, under `name`."""

    def register(function: Section) -> Section:
        _sections[name] = function
        return function

    return register


def export(user: User) -> dict[str, Any]:
    autodiscover_modules("export")
    return {name: function(user) for name, function in sorted(_sections.items())}


@section("account")
def _account(user: User) -> dict[str, Any]:
    account, starrer = account_of(user), starrer_of(user)
    return {
        "joined_at": user.date_joined,
        "signed_in_at": user.last_login,
        "synced_at": account and account.synced_at,
        "github_ids": list(user.social_auth.values_list("uid", flat=True)),
        "login": starrer and starrer.login,
        "stars_are_private": starrer and starrer.private,
    }


@section("stars")
def _stars(user: User) -> list[Any]:
    return _stars_of(starrer_of(user))


@section("imported_stars")
def _imported_stars(user: User) -> list[Any]:
    account = account_of(user)
    own = account.own_starrer if account else None
    return _stars_of(Starrer.objects.copies_of(own.login).exclude(pk=own.pk).first() if own else None)


def _stars_of(starrer: Starrer | None) -> list[Any]:
    if starrer is None:
        return []
    return list(starrer.stars.order_by("-starred_at").values("starred_at", "exact", full_name=F("repo__full_name")))
