"""The people whose stars the crawl reads."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import timedelta

from django.conf import settings
from django.db.models import QuerySet
from django.db.models.functions import Now
from django.utils import timezone

from catalog.crawl.plan import add_tasks
from catalog.github.client import public_client, site_client
from catalog.github.errors import NotFound
from catalog.github.records import LOGIN, Person
from catalog.github.star_lists import keep, read_page
from catalog.github.starrers import set_private, store_person
from catalog.github.witnesses import stars_are_shown
from catalog.models import CrawlTask, Removal, StarList, Starrer

BOT = re.compile(r"[-_]bot$", re.IGNORECASE)  # Apps end in "[bot]", which is no valid login.
SOONEST, LATEST = timedelta(hours=6), timedelta(days=30)
STARS_PER_VISIT = 3
RESERVE = 0.2  # The crawl leaves this share of every quota to visitors.


def crawled() -> QuerySet[StarList]:
    return StarList.objects.filter(maintainer=StarList.Maintainer.CRAWL)


def due() -> QuerySet[StarList]:
    """Wide before deep: everybody's first page comes before anybody's second."""
    return crawled().filter(due_at__lte=Now()).select_related("starrer").order_by("pages_read", "due_at")


def room() -> int:
    return max(0, settings.CRAWL_PEOPLE - crawled().filter(starrer__private=False).count())


def recruit(people: Iterable[Person], limit: int) -> int:
    """Add up to `limit` of those who are new to the crawl, and say how many that was."""
    humans = {each.id: each for each in people if _is_human(each)}
    kept = StarList.objects.filter(starrer__github_id__in=humans).exclude(maintainer=StarList.Maintainer.LOOKUP)
    known = set(kept.values_list("starrer__github_id", flat=True))
    added = 0
    for person in humans.values():
        if added < limit and person.id not in known and not Removal.objects.covering(person.login, person.id).exists():
            keep(store_person(person), StarList.Maintainer.CRAWL)
            added += 1
    return added


def adopt_imported() -> None:
    """People whom an import declared to be GitHub logins are kept fresh like any other."""
    imported = Starrer.objects.real_corpus().filter(source=Starrer.Source.GITHUB, star_list=None)
    for starrer in imported[: room()]:
        keep(starrer, StarList.Maintainer.CRAWL)


def visit(star_list: StarList) -> int:
    """Read one page, set the time of the next, and say how many stars were new."""
    starrer = star_list.starrer
    if starrer.github_id is None and not _identify(starrer):
        _postpone(star_list, LATEST)
        return 0
    before, was_private = starrer.stars.count(), starrer.private
    try:
        read_page(star_list, public_client(starrer.github_id, RESERVE))
    except NotFound:  # Deleted or suspended, which may be undone.
        set_private(starrer, True)
    still_crawled = Starrer.objects.filter(pk=starrer.pk, star_list__maintainer=StarList.Maintainer.CRAWL)
    if starrer.private and was_private and (not before or stars_are_shown(starrer, RESERVE)):
        still_crawled.delete()
    elif starrer.private:
        _postpone(star_list, LATEST)
    elif still_crawled.update(enrolled=True):
        add_tasks(CrawlTask.Kind.OWN_REPOS, [starrer])
        if not star_list.next_page:
            _postpone(star_list, _interval(starrer))
    return max(0, starrer.stars.count() - before)


def _is_human(person: Person) -> bool:
    return person.kind == "User" and bool(LOGIN.fullmatch(person.login)) and not BOT.search(person.login)


def _identify(starrer: Starrer) -> bool:
    if LOGIN.fullmatch(starrer.login):
        with suppress(NotFound):
            person = site_client(RESERVE).person(starrer.login)
            if store_person(person) == starrer:
                starrer.github_id = person.id
    return starrer.github_id is not None


def _interval(starrer: Starrer) -> timedelta:
    """About as long as they have lately taken to make a few stars."""
    dates = list(starrer.stars.filter(exact=True).order_by("-starred_at").values_list("starred_at", flat=True)[:10])
    if not dates or dates[-1] is None:
        return LATEST
    return min(max((timezone.now() - dates[-1]) / len(dates) * STARS_PER_VISIT, SOONEST), LATEST)


def _postpone(star_list: StarList, wait: timedelta) -> None:
    StarList.objects.filter(pk=star_list.pk).update(due_at=timezone.now() + wait)
