"""To us, a private profile looks the same as a GitHub that has stopped showing stars. Other people tell them apart."""

from contextlib import suppress

from django.db.models import Exists, OuterRef, QuerySet

from catalog.github.client import public_client
from catalog.github.errors import NotFound, Unavailable
from catalog.models import Star, Starrer

WITNESSES = 3


def lately_read() -> QuerySet[Starrer]:
    """People whose stars GitHub has shown us, the latest first."""
    people = Starrer.objects.real_corpus().filter(Exists(Star.objects.filter(starrer=OuterRef("pk"))))
    return people.filter(star_list__read_at__isnull=False).order_by("-star_list__read_at")


def stars_are_shown(besides: Starrer, reserve: float) -> bool:
    """Whether GitHub still shows somebody else's stars. Raises Unavailable if several others' have vanished too."""
    witnesses = list(lately_read().exclude(pk=besides.pk)[:WITNESSES])
    for witness in witnesses:
        with suppress(NotFound):
            if public_client(witness.github_id, reserve).sees_stars(witness.login):
                return True
    if len(witnesses) > 1:
        raise Unavailable("GitHub shows nobody's stars just now.")
    return False
