"""Puts what GitHub says about repos into the catalogue. A repo is its id: names change and are reused."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import datetime, timedelta

from django.db import IntegrityError, models, transaction
from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from catalog.github.records import RepoDetails
from catalog.locks import lock
from catalog.models import Errand, Fingerprint, Readme, Repo, RepoCount, Star, Starrer

KEEP_UNSTARRED = timedelta(days=180)
PRUNED_AT_ONCE = 10_000
OURS = ("id", "owner", "blocked", "contest_id", "file_id", "imported", "shown_on")
FROM_GITHUB = [field.name for field in Repo._meta.fields if field.name not in OURS]


def one_writer() -> None:
    """Wait for other writers, and hold them off until this transaction ends. Overlapping batches would deadlock."""
    lock("catalogue")


@transaction.atomic
def store_repos(found: Iterable[RepoDetails], *, public: bool = True) -> dict[int, int]:
    """Return primary keys by GitHub id. Without `public`, repos that are new to us are not listed."""
    # The last word on an id or a name wins, since one reply can straddle a rename.
    repos = list({each.full_name.lower(): each for each in {each.id: each for each in found}.values()}.values())
    if not repos:
        return {}
    one_writer()
    parents = store_repos((each.parent for each in repos if each.parent), public=public)
    known = _recognise(repos)
    rows = [_row(each, known.get(each.id), parents, public) for each in repos]
    Repo.objects.bulk_create(rows, update_conflicts=True, unique_fields=["id"], update_fields=FROM_GITHUB)
    Fingerprint.objects.filter(repo__in=[row.pk for row in rows if row.text_id is None]).update(text=None)
    keys = {each.id: row.pk for each, row in zip(repos, rows, strict=True)}
    now = timezone.now()
    month = now.date().replace(day=1)
    counts = [
        RepoCount(repo_id=keys[each.id], month=month, seen_at=now, stars=each.stars, forks=each.forks, size=each.size)
        for each in repos
    ]
    RepoCount.objects.bulk_create(counts, ignore_conflicts=True)
    return keys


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


@transaction.atomic
def merge(duplicate: Repo, into: int) -> None:
    """Two rows turned out to be one repo: hand whatever refers to `duplicate` to the other."""
    one_writer()
    for relation in _references():
        referrers = relation.related_model._base_manager
        for key in referrers.filter(**{relation.field.name: duplicate}).values_list("pk", flat=True):
            with suppress(IntegrityError), transaction.atomic():  # The other has one already.
                referrers.filter(pk=key).update(**{relation.field.attname: into})
    duplicate.delete()
    inherited = {
        name: value for name in ("blocked", "listed", "contest_id", "imported") if (value := getattr(duplicate, name))
    }
    Repo.objects.filter(pk=into).update(**inherited)


def prune_repos() -> None:
    """Delete what look-ups, searches and private stars left behind, unless anybody still has a use for it."""
    seen_lately = RepoCount.objects.filter(repo=OuterRef("pk"), seen_at__gte=timezone.now() - KEEP_UNSTARRED)
    unused = Repo.objects.filter(Q(listed=False) | ~Exists(seen_lately), blocked=False, imported=False, contest_id=None)
    for relation in _references():
        if relation.related_model not in (Errand, Fingerprint, Readme, RepoCount):
            referrers = relation.related_model._base_manager.filter(**{relation.field.name: OuterRef("pk")})
            unused = unused.exclude(Exists(referrers))
    with transaction.atomic():
        one_writer()
        Repo.objects.filter(pk__in=unused.exclude(github_id=None)[:PRUNED_AT_ONCE]).delete()


def _references() -> list[models.ManyToOneRel]:
    """From every app, including those that this one may not import."""
    relations = (each for each in Repo._meta.get_fields(include_hidden=True) if isinstance(each, models.ManyToOneRel))
    return [relation for relation in relations if relation.on_delete is not models.DO_NOTHING]


def _recognise(repos: list[RepoDetails]) -> dict[int, Repo]:
    """The stored row of each repo that has one, with its name cleared of any other holder."""
    known = Repo.objects.in_bulk([each.id for each in repos], field_name="github_id")
    holders = {row.full_name.lower(): row for row in Repo.objects.named(*(each.full_name for each in repos))}
    for each in repos:
        holder = holders.get(each.full_name.lower())
        if holder is None or holder.github_id == each.id:
            continue
        if holder.github_id is not None:
            # Renamed or deleted. It keeps its stars, and comes back when its id is next seen.
            Repo.objects.filter(pk=holder.pk).update(full_name=f"{holder.full_name}~{holder.github_id}", gone=True)
        elif each.id in known:
            merge(holder, into=known[each.id].pk)
            known[each.id].refresh_from_db()
        else:
            known[each.id] = holder
    return known


def _row(repo: RepoDetails, old: Repo | None, parents: dict[int, int], public: bool) -> Repo:
    old = old or Repo(listed=False)
    same_text = (old.full_name, old.description) == (repo.full_name, repo.description)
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
        archived=repo.archived,
        fork=repo.fork,
        parent_id=parents[repo.parent.id] if repo.parent else old.parent_id,
        text_id=old.text_id if same_text else None,
        listed=public or old.listed,
    )
