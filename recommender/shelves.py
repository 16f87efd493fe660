"""Shelves for pages and the API. The engine is imported on first use, so that Django starts without it."""

from typing import TYPE_CHECKING

from catalog.models import Repo
from catalog.shown import note_shown
from recommender.picks import MAX_DEPTH, Options, Pick, Reason, Shelf, Visitor

if TYPE_CHECKING:
    from recommender.serving import Served

SPARE = 25  # For picks whose repos were merged or deleted after the snapshot was made.


def shelf(visitor: Visitor, options: Options = Options()) -> Shelf:
    from recommender import serving

    found = shelf_from(serving.served(), visitor, options, why=True)
    note_shown((pick.repo.pk for pick in found.picks), to=visitor.starrer)
    return found


def shelf_from(served: "Served", visitor: Visitor, options: Options, why: bool) -> Shelf:
    from recommender import wishes
    from recommender.engine.ranking import rank
    from recommender.engine.reasons import explain

    seeker, wanted = wishes.seeker_for(served, visitor, options), wishes.wishes_of(served, visitor, options)
    end = min(options.offset + options.limit, MAX_DEPTH)
    ranking = rank(seeker, served.ranker, end + SPARE, wanted)
    ids = served.snapshot.repos.id[ranking.rows].tolist()
    showable = set(Repo.objects.showable().filter(pk__in=ids).values_list("pk", flat=True))
    places = [place for place, pk in enumerate(ids) if pk in showable]
    page = places[options.offset : end]

    reasons = explain(seeker, served.ranker, ranking, page, wanted) if why else [[] for _ in page]
    named = {ids[place] for place in page} | {pk for told in reasons for because in told for pk in because.repo_ids}
    repos, probabilities = Repo.objects.nameable().select_related("fingerprint").in_bulk(named), ranking.probabilities
    picks = [
        Pick(
            repos[ids[place]],
            probabilities[place],
            tuple(
                Reason(each.kind, each.lead, tuple(repos[pk] for pk in each.repo_ids if pk in repos))
                for each in told
                if not each.repo_ids or repos.keys() & each.repo_ids
            ),
        )
        for place, told in zip(page, reasons, strict=True)
        if ids[place] in repos
    ]
    return Shelf(picks, len(seeker.history.stars), served.row.version_id, more=end < min(len(places), MAX_DEPTH))
