"""Puts what GitHub says about repos into the catalogue. A repo is its id: names change and are reused.

What is learned from a private person goes into unlisted rows alone, and no listed row ever takes anything from those.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import datetime, timedelta

from django.db import IntegrityError, models, transaction
from django.db.models import CharField, Exists, OuterRef, Q, QuerySet, Value
from django.db.models.functions import Cast, Concat
from django.utils import timezone

from catalog.github.records import RepoDetails
from catalog.jobs.locks import lock
from catalog.models import CrawlTask, Fingerprint, Readme, Repo, RepoCount, Star, Starrer
from catalog.text import vectors

KEEP_UNSTARRED = timedelta(days=180)
PRUNED_AT_ONCE = 10_000
OURS = ("id", "owner", "blocked", "contest_id", "file_id", "imported", "shown_on")
INHERITED = ("blocked", "contest_id", "imported")  # From a row that is merged into another.
FROM_GITHUB = [field.name for field in Repo._meta.fields if field.name not in OURS]
DETAILS = (CrawlTask, Fingerprint, Readme, RepoCount)  # These describe a repo, and are no reason to keep it.


def one_writer() -> None:
    """Wait for other writers, and hold them off until this transaction ends. Overlapping batches would deadlock."""
    lock("catalogue")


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
            unlisted.append(replace(each, full_name=f"{each.full_name}~{each.id}"))
    return keys | _write(unlisted, parents, listed=False)


@contextmanager
def unlisted_set_aside(repos: QuerySet[Repo]) -> Iterator[None]:
    """For a public writer, in its transaction: it meets no unlisted row among `repos`, and its rows then replace those.

    Even a primary key that was given out earlier would show, since the search index catches up by it.
    """
    rows = list(repos.filter(listed=False).only("github_id", "full_name", "text", *INHERITED))
    nameless = Concat(Value("~"), Cast("pk", CharField()))
    Repo.objects.filter(pk__in=[row.pk for row in rows]).update(github_id=None, full_name=nameless)
    yield
    by_id = Repo.objects.in_bulk([row.github_id for row in rows if row.github_id], field_name="github_id")
    by_name = {each.full_name.lower(): each for each in Repo.objects.named(*(row.full_name for row in rows))}
    successors = {}
    for row in rows:
        holder = by_id.get(row.github_id) or by_name.get(row.full_name.lower())
        if holder and (holder.github_id in (None, row.github_id) or row.github_id is None):
            successors[row] = holder.pk
        else:
            row.full_name += f"~{row.github_id}" if holder else ""
            row.save(update_fields=["github_id", "full_name"])
    RepoCount.objects.filter(repo__in=successors).delete()
    _hand_over(successors)
    if text_ids := [row.text_id for row in successors if row.text_id]:
        vectors.prune_unused(text_ids)  # A vector depends a little on the texts that were encoded with it.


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
    Repo.objects.filter(pk=into, listed=False).update(listed=duplicate.listed)
    _hand_over({duplicate: into})


def unlist_unless_starred(repos: QuerySet[Repo]) -> None:
    """For repos that are due to be deleted: one that only private stars or feedback keep would give those away."""
    starred = Star.objects.filter(repo=OuterRef("pk"), starrer__private=False)
    forked = Repo.objects.filter(parent=OuterRef("pk"), listed=True)
    repos.filter(~Exists(starred), ~Exists(forked), listed=True).update(listed=False)


def prune_repos() -> None:
    """Delete what look-ups, searches and private stars left behind, unless anybody still has a use for it."""
    seen_lately = RepoCount.objects.filter(repo=OuterRef("pk"), seen_at__gte=timezone.now() - KEEP_UNSTARRED)
    unused = Repo.objects.filter(Q(listed=False) | ~Exists(seen_lately), blocked=False, imported=False, contest_id=None)
    expired = unused.exclude(github_id=None)
    for relation in _references():
        if relation.related_model not in DETAILS:
            referrers = relation.related_model._base_manager.filter(**{relation.field.name: OuterRef("pk")})
            unused = unused.exclude(Exists(referrers))
    with transaction.atomic():
        one_writer()
        unlist_unless_starred(expired)
        Repo.objects.filter(pk__in=unused.exclude(github_id=None)[:PRUNED_AT_ONCE]).delete()


def _references() -> list[models.ManyToOneRel]:
    """From every app, including those that this one may not import."""
    relations = (each for each in Repo._meta.get_fields(include_hidden=True) if isinstance(each, models.ManyToOneRel))
    return [relation for relation in relations if relation.on_delete is not models.DO_NOTHING]


def _hand_over(successors: dict[Repo, int]) -> None:
    """Delete each of these repos, and have whatever referred to it refer to its successor."""
    keys = {old.pk: new for old, new in successors.items()}
    for relation in _references():
        referrers, column = relation.related_model._base_manager, relation.field.attname
        for key, old in referrers.filter(**{f"{column}__in": keys}).values_list("pk", column):
            with suppress(IntegrityError), transaction.atomic():  # The other has one already.
                referrers.filter(pk=key).update(**{column: keys[old]})
    Repo.objects.filter(pk__in=keys).delete()
    for old, new in successors.items():
        inherited = {name: value for name in INHERITED if (value := getattr(old, name))}
        Repo.objects.filter(pk=new).update(**inherited)


def _write(repos: list[RepoDetails], parents: dict[int, int], listed: bool) -> dict[int, int]:
    known = _recognise(repos)
    rows = [_row(each, known.get(each.id), parents, listed) for each in repos]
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


def _row(repo: RepoDetails, old: Repo | None, parents: dict[int, int], listed: bool) -> Repo:
    old = old or Repo()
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
        listed=listed,
    )
