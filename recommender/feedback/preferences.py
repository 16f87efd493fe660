"""What a person's own shelf and feed remember: the dial, the filters, and the interests that they started from."""

from collections.abc import Iterable

from django.contrib.auth.models import User

from recommender.models import Preferences


def of(user: User) -> Preferences:
    return Preferences.objects.filter(user=user).first() or Preferences(user=user)


def set_controls(user: User, controls: dict[str, str]) -> None:
    Preferences.objects.update_or_create(user=user, defaults={"controls": controls})


def add_interests(user: User, slugs: Iterable[str]) -> None:
    _set_interests(user, list(dict.fromkeys([*of(user).interests, *slugs])))


def remove_interest(user: User, slug: str) -> None:
    _set_interests(user, [each for each in of(user).interests if each != slug])


def _set_interests(user: User, slugs: list[str]) -> None:
    Preferences.objects.update_or_create(user=user, defaults={"interests": slugs})
