"""The pages of a person's own shelf. Feedback ranks it again, so a page goes on from those read, not from a place."""

from dataclasses import replace
from itertools import chain

from django.contrib.auth.models import User

from recommender import serving
from recommender.feedback import impressions
from recommender.models import Visit
from recommender.picks import MAX_DEPTH, Options, Shelf, Visitor


def read_page(user: User, visitor: Visitor, options: Options, address: str) -> tuple[Shelf, set[int]]:
    """The page, logged as shown, and its picks that are new since the last visit. `address` leaves out the page."""
    before = options.offset // options.limit
    visit = impressions.ongoing(user).filter(address=address).first() if before else None
    earlier = visit.pages[:before] if visit else []
    if len(earlier) < before:  # They came straight to this page.
        shelf = serving.shelves.shelf(visitor, options)
        return shelf, impressions.record(user, shelf)
    left = MAX_DEPTH - options.offset
    unread = replace(visitor, hidden=visitor.hidden.union(chain(*earlier)))
    shelf = serving.shelves.shelf(unread, replace(options, offset=0, limit=min(options.limit, left)))
    fresh = impressions.record(user, shelf)
    Visit.objects.filter(user=user).update(address=address, pages=[*earlier, [pick.repo.pk for pick in shelf.picks]])
    return replace(shelf, more=shelf.more and left > options.limit), fresh
