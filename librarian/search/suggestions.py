"""Completing a repo's name as it is typed."""

from django.db.models import F
from django.db.models.functions import Lower

from catalog.models import Repo
from librarian.models import Entry
from librarian.search.index import catch_up

LIMIT = 7
EXACT_BONUS = 0.2  # Added to the prior: a whole name beats a longer one, unless that is much better known.


def suggestions(text: str) -> list[Repo]:
    """The best known repos whose name, or owner and name, start with `text`. GitHub's addresses will do too."""
    typed = text.strip().lower().rpartition("github.com/")[2].removesuffix(".git")
    name = "".join(filter(str.isalnum, typed))
    if len(name) < 2:
        return []
    catch_up()
    showable = Repo.objects.showable()
    best = Entry.objects.order_by("-prior", "repo").values_list("repo", flat=True)
    if "/" in typed:
        start = "/".join(typed.split("/")[:2])
        matching = showable.alias(key=Lower("full_name")).filter(key__startswith=start)
        ids = [*showable.named(start).values_list("pk", flat=True), *best.filter(repo__in=matching)[:LIMIT]]
    else:
        by_name = best.filter(name__startswith=name).values_list("prior", "repo")[: 3 * LIMIT]
        by_owner = best.filter(repo__owner=typed).values_list("prior", "repo")[:LIMIT]
        exact = best.filter(name=name).values_list(F("prior") + EXACT_BONUS, "repo")[:LIMIT]
        ids = [repo for _, repo in sorted(by_name.union(by_owner, exact), reverse=True)]
    found = showable.in_bulk(ids)
    return [found[repo] for repo in dict.fromkeys(ids) if repo in found][:LIMIT]
