"""Puts what GitHub says about repos into the catalogue.

What is learned from a private person goes into unlisted rows alone, and no listed row ever takes anything from those.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from catalog.github.records import Release, RepoDetails
from catalog.identity import displaced, identify, one_writer, references, remember_names, unlisted_set_aside
from catalog.models import CrawlTask, Fingerprint, FormerName, Readme, Repo, RepoCount, Star, Starrer
from catalog.models.public import in_public_data

KEEP_UNSTARRED = timedelta(days=180)
PRUNED_AT_ONCE = 10_000
OURS = ("id", "owner", "blocked", "contest_id", "file_id", "imported", "shown_on", "uploader", "stands_for")
FROM_GITHUB = [field.name for field in Repo._meta.fields if field.name not in OURS]
DETAILS = (CrawlTask, Fingerprint, FormerName, Readme, RepoCount)  # They describe a repo, and are no reason to keep it.


@transaction.atomic
def store_repos(found: Iterable[RepoDetails], *, public: bool = True) -> dict[int, int]:
    """Return primary keys by GitHub id. Without `public`, listed repos stay as they are and new ones are not listed."""
    # The last word on an id or a name wins, since one reply can straddle a rename.
    repos = list({each.full_name.lower(): each for each in {each.id: each for each in found}.values()}.values())
    if not repos:
        return {}
    one_writer()
    parents = store_repos((each.parent for each in repos if each.parent), public=public)
    matching = Repo.objects.named(*(each.full_name for each in repos))
    matching |= Repo.objects.filter(github_id__in=[each.id for each in repos])
    if public:
        with unlisted_set_aside(matching):
            return _write(repos, parents, listed=True)
    listed = list(matching.filter(listed=True).only("github_id", "full_name"))
    by_id, by_name = {row.github_id: row for row in listed}, {row.full_name.lower(): row for row in listed}
    keys, unlisted = {}, []
    for each in repos:
        holder = by_id.get(each.id) or by_name.get(each.full_name.lower())
        if holder is None:
            unlisted.append(each)
        elif holder.github_id in (None, each.id):
            keys[each.id] = holder.pk
        else:
            unlisted.append(replace(each, full_name=displaced(each.full_name, each.id)))
    return keys | _write(unlisted, parents, listed=False)


@transaction.atomic
def store_stars(starrer: Starrer, stars: Sequence[tuple[RepoDetails, datetime | None]]) -> list[int]:
    """Add these stars to the person's, and return their repos' primary keys."""
    keys = store_repos((repo for repo, _ in stars), public=not starrer.private)
    dates = {keys[repo.id]: starred_at for repo, starred_at in stars if repo.id in keys}
    Star.objects.bulk_create(
        [Star(starrer=starrer, repo_id=key, starred_at=date, exact=bool(date)) for key, date in dates.items()],
        update_conflicts=True,
        unique_fields=["starrer", "repo"],
        update_fields=["starred_at", "exact"],
    )
    return list(dates)


def unlist_unless_starred(repos: QuerySet[Repo]) -> None:
    """For repos that are due to be deleted: one that only private stars or feedback keep would give those away."""
    starred = Star.objects.filter(repo=OuterRef("pk"), starrer__private=False)
    forked = Repo.objects.filter(parent=OuterRef("pk"), listed=True)
    repos.filter(~Exists(starred), ~Exists(forked), ~in_public_data(), listed=True).update(listed=False)


def prune_repos() -> None:
    """Delete what look-ups, searches and private stars left behind, unless anybody still has a use for it."""
    seen_lately = RepoCount.objects.filter(repo=OuterRef("pk"), seen_at__gte=timezone.now() - KEEP_UNSTARRED)
    unused = Repo.objects.filter(Q(listed=False) | ~Exists(seen_lately), blocked=False, imported=False, contest_id=None)
    expired = unused.exclude(github_id=None)
    for relation in references():
        if relation.related_model not in DETAILS:
            referrers = relation.related_model._base_manager.filter(**{relation.field.name: OuterRef("pk")})
            unused = unused.exclude(Exists(referrers))
    with transaction.atomic():
        one_writer()
        unlist_unless_starred(expired)
        Repo.objects.filter(pk__in=unused.exclude(github_id=None)[:PRUNED_AT_ONCE]).delete()


def _write(repos: list[RepoDetails], parents: dict[int, int], listed: bool) -> dict[int, int]:
    known = _recognise(repos)
    rows = [_row(each, known.get(each.id), parents, listed) for each in repos]
    Repo.objects.bulk_create(rows, update_conflicts=True, unique_fields=["id"], update_fields=FROM_GITHUB)
    Fingerprint.objects.filter(repo__in=[row.pk for row in rows if row.text_id is None]).update(text=None)
    keys = {each.id: row.pk for each, row in zip(repos, rows, strict=True)}
    before = ((known[each.id], each.full_name) for each in repos if each.id in known)
    remember_names((old, old.pk) for old, name in before if old.full_name.lower() != name.lower())
    now = timezone.now()
    month = now.date().replace(day=1)
    counts = [
        RepoCount(repo_id=keys[each.id], month=month, seen_at=now, stars=each.stars, forks=each.forks, size=each.size)
        for each in repos
    ]
    RepoCount.objects.bulk_create(counts, ignore_conflicts=True)
    return keys


def _recognise(repos: list[RepoDetails]) -> dict[int, Repo]:
    """The stored row of each repo that has one, with its name cleared of any other holder."""
    known = Repo.objects.in_bulk([each.id for each in repos], field_name="github_id")
    holders = {row.full_name.lower(): row for row in Repo.objects.named(*(each.full_name for each in repos))}
    for each in repos:
        if row := identify(each.id, known.get(each.id), holders.get(each.full_name.lower())):
            known[each.id] = row
    return known


def _row(repo: RepoDetails, old: Repo | None, parents: dict[int, int], listed: bool) -> Repo:
    old = old or Repo()
    same_text = (old.full_name, old.description) == (repo.full_name, repo.description)
    release = repo.release or Release(old.release_tag, old.released_at)
    return Repo(
        pk=old.pk,
        github_id=repo.id,
        full_name=repo.full_name,
        description=repo.description,
        language=repo.language,
        topics=list(repo.topics),
        created_at=repo.created_at,
        pushed_at=repo.pushed_at,
        stargazers_count=repo.stars,
        license=repo.license,
        release_tag=release.tag,
        released_at=release.at,
        archived=repo.archived,
        fork=repo.fork,
        parent_id=parents[repo.parent.id] if repo.parent else old.parent_id,
        text_id=old.text_id if same_text else None,
        listed=listed,
    )
