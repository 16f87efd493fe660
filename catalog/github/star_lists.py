"""Reads a person's stars, a page at a time, for the crawl, a look-up or their own sync.

A page and the place reached are stored in one transaction, so a reader may die at any moment. Stars are deleted only
when a pass has ended, and only from the stretch of the list that it covered.
"""

import re
from dataclasses import dataclass, replace
from datetime import timedelta

from django.db import transaction
from django.db.models import Max, Min
from django.db.models.functions import Now
from django.utils import timezone

from catalog.github.client import Client
from catalog.github.errors import Forbidden, NotFound
from catalog.github.records import PAGE_SIZE, StarPage
from catalog.github.starrers import set_private, store_person
from catalog.github.store import store_stars
from catalog.github.witnesses import stars_are_shown
from catalog.identity import one_writer
from catalog.models import StarList, Starrer


@dataclass(frozen=True)
class Depth:
    pages: int
    full_every: timedelta


MAX_PAGES = 1000
Maintainer = StarList.Maintainer
DEPTHS = {  # In order of precedence.
    Maintainer.LOOKUP: Depth(30, timedelta(days=7)),
    Maintainer.CRAWL: Depth(30, timedelta(days=60)),
    Maintainer.ACCOUNT: Depth(MAX_PAGES, timedelta(days=7)),
}


def keep(starrer: Starrer, maintainer: Maintainer) -> None:
    """Put this list in `maintainer`'s care, unless it is in better care. A new maintainer begins with a full pass."""
    lesser = list(DEPTHS)[: list(DEPTHS).index(maintainer)]
    StarList.objects.get_or_create(starrer=starrer, defaults={"maintainer": maintainer})
    StarList.objects.filter(starrer=starrer, maintainer__in=lesser).update(
        maintainer=maintainer, full_at=None, next_page="", pages_read=0, leased_until=Now()
    )


def read_page(star_list: StarList, client: Client, *, as_owner: bool = False, to_the_end: bool = False) -> list[int]:
    """Read and store the next page of a leased list, and return the primary keys of its repos.

    With `to_the_end`, a list that has never been read whole is read past its maintainer's depth, unless it is too long.
    """
    depth = DEPTHS[Maintainer(star_list.maintainer)].pages
    if to_the_end and not star_list.whole and star_list.pages <= MAX_PAGES:
        depth = MAX_PAGES
        if not star_list.next_page:
            star_list.full_at = None
    page = _next_page(star_list, client) if star_list.next_page else _believed_first_page(star_list, client, as_owner)
    with transaction.atomic():
        one_writer()
        ours = StarList.objects.filter(pk=star_list.pk, leased_until=star_list.leased_until)
        if not ours.select_for_update().exists():  # The person was removed, or another reader has taken over.
            star_list.next_page = ""
            return []
        if not star_list.next_page:
            star_list.read_at = timezone.now()
        keys = _take(star_list, page, as_owner, depth) if page else []
        star_list.save()
    return keys


def _believed_first_page(star_list: StarList, client: Client, as_owner: bool) -> StarPage | None:
    """A reply that would hide or delete all of somebody's stars counts only while GitHub shows other people's."""
    starrer = star_list.starrer
    at_stake = (as_owner or not starrer.private) and starrer.stars.exists()
    try:
        page = _first_page(star_list, client)
    except NotFound:
        if at_stake:
            stars_are_shown(starrer, client.reserve)
        raise
    if at_stake and page and not page.entries:
        stars_are_shown(starrer, client.reserve)
    return page


def _first_page(star_list: StarList, client: Client) -> StarPage | None:
    starrer, full_every = star_list.starrer, DEPTHS[Maintainer(star_list.maintainer)].full_every
    if starrer.private and star_list.maintainer != Maintainer.ACCOUNT:
        star_list.etag = ""
    if star_list.full_at is None or star_list.full_at + full_every < timezone.now():
        star_list.newest_at, star_list.etag = None, ""
    star_list.seen, star_list.pages_read = [], 0
    try:
        page = client.stars(starrer.login, etag=star_list.etag)
        if page is None or not _looks_foreign(page, starrer) or client.person(starrer.login).id == starrer.github_id:
            return page
    except NotFound:
        pass
    # Their login has changed, and may be somebody else's by now.
    starrer.login = store_person(client.person_by_id(starrer.github_id or 0)).login
    return client.stars(starrer.login)


def _next_page(star_list: StarList, client: Client) -> StarPage | None:
    login, address = star_list.starrer.login, star_list.next_page
    try:
        page = client.stars(login, address)
        if page and _skips_a_star(page, star_list):
            # Either it was unstarred, or a newer one was and it has slid onto the page that we read before.
            before = client.stars(login, re.sub(r"(?<=[?&]page=)\d+", lambda number: str(int(number[0]) - 1), address))
            return replace(page, stars=before.stars + page.stars) if before else page
        return page
    except (Forbidden, NotFound):  # The pass is given up, and the next one starts again.
        return StarPage(stars=[], entries=0, next_page="", pages=0, etag="")


def _skips_a_star(page: StarPage, star_list: StarList) -> bool:
    """Whether a stored star falls between the pages that this pass has read and this one."""
    stars = star_list.starrer.stars
    above = stars.filter(repo__in=star_list.seen).aggregate(oldest=Min("starred_at"))["oldest"]
    below = max((starred_at for _, starred_at in page.stars if starred_at), default=None)
    between = stars.filter(exact=True, starred_at__gt=below, starred_at__lte=above) if above and below else stars.none()
    return between.exclude(repo__in=star_list.seen).exists()


def _looks_foreign(page: StarPage, starrer: Starrer) -> bool:
    """Whether the page shares nothing with what we have: no repo that was starred at the same moment."""
    dated = starrer.stars.filter(exact=True)
    moments = [starred_at for _, starred_at in page.stars]
    return page.entries > 0 and not dated.filter(starred_at__in=moments).exists() and dated.exists()


def _take(star_list: StarList, page: StarPage, as_owner: bool, depth: int) -> list[int]:
    starrer, first = star_list.starrer, not star_list.next_page
    if first and not as_owner:
        # To anybody else, a private profile looks like an empty one. So its stars are hidden, not deleted.
        set_private(starrer, not page.entries)
    if not page.entries and not (first and as_owner):
        star_list.next_page, star_list.etag, star_list.seen, star_list.pages_read = "", "", [], 0
        return []
    keys = store_stars(starrer, page.stars)
    star_list.seen += keys
    star_list.pages_read += 1
    star_list.pages = max(page.pages, star_list.pages_read)
    star_list.next_page = page.next_page
    star_list.whole |= not page.next_page
    star_list.etag = page.etag if first else star_list.etag
    oldest = min((starred_at for _, starred_at in page.stars if starred_at), default=None)
    caught_up = oldest and star_list.newest_at and oldest <= star_list.newest_at
    if not page.next_page or caught_up or star_list.pages_read >= depth:
        # A full page without a link to the next may only have lost its header.
        _end_pass(star_list, whole_list=not page.next_page and page.entries < PAGE_SIZE)
    return keys


def _end_pass(star_list: StarList, whole_list: bool) -> None:
    stars = star_list.starrer.stars
    span = stars.filter(repo__in=star_list.seen).aggregate(oldest=Min("starred_at"), newest=Max("starred_at"))
    unstarred = stars.exclude(repo__in=star_list.seen)
    if whole_list:
        unstarred.delete()
    elif span["oldest"]:
        unstarred.filter(exact=True, starred_at__gt=span["oldest"]).delete()
    if star_list.newest_at is None or whole_list:
        star_list.full_at = timezone.now()
    star_list.newest_at, star_list.next_page, star_list.seen, star_list.pages_read = span["newest"], "", [], 0
