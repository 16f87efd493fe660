"""Shelves for pages and the API."""

from catalog.models import Repo
from catalog.shown import note_shown
from recommender.engine.ranking.reasons import explain
from recommender.engine.ranking.rerank import rank
from recommender.picks import MAX_DEPTH, Options, Pick, Reason, Shelf, Visitor
from recommender.serving import current
from recommender.serving.current import Served
from recommender.serving.options import context_for, rerank_options

SPARE = 25  # For picks whose repos were merged or deleted after the snapshot was made.


def shelf(visitor: Visitor, options: Options = Options()) -> Shelf:
    found = shelf_from(current.served(), visitor, options, why=True)
    if not visitor.private_viewer:
        note_shown((pick.repo.pk for pick in found.picks), to=visitor.starrer)
    return found


def shelf_from(served: Served, visitor: Visitor, options: Options, why: bool) -> Shelf:
    context, wanted = context_for(served, visitor, options), rerank_options(served, visitor, options)
    end = min(options.offset + options.limit, MAX_DEPTH)
    ranking = rank(context, served.ranker, end + SPARE, wanted)
    ids = served.snapshot.repos.id[ranking.rows].tolist()
    showable = set(Repo.objects.showable().filter(pk__in=ids).values_list("pk", flat=True))
    places = [place for place, pk in enumerate(ids) if pk in showable]
    page = places[options.offset : end]

    reasons = explain(context, served.ranker, ranking, page) if why else [[] for _ in page]
    named = {ids[place] for place in page} | {pk for told in reasons for each in told for pk in each.repo_ids}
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
    return Shelf(picks, len(context.history.stars), served.row.version_id, more=end < min(len(places), MAX_DEPTH))
