"""Which row is which repo, for everything that writes repos.

A repo is its GitHub id, since names change and are reused. A row with only a name is whichever repo next turns up with
that name. A repo whose name has passed to another goes by `owner/name~id` until it is seen again.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress

from django.db import IntegrityError, models, transaction
from django.db.models import CharField, QuerySet, Value
from django.db.models.functions import Cast, Concat

from catalog.jobs.locks import lock
from catalog.models import FormerName, Repo, RepoCount
from catalog.text import vectors

INHERITED = ("blocked", "contest_id", "imported")  # From a row that is merged into another.


def one_writer() -> None:
    """Wait for other writers, and hold them off until this transaction ends. Overlapping batches would deadlock."""
    lock("catalogue")


def identify(github_id: int, own: Repo | None, holder: Repo | None, *, latest: bool = True) -> Repo | None:
    """The row of a repo that was seen with an id and a name, given the rows that have that id and that name.

    Another repo loses the name only if this sighting is the `latest`. It keeps its stars.
    """
    if holder is None or holder.github_id == github_id:
        return own
    if holder.github_id is not None:
        if latest:
            Repo.objects.filter(pk=holder.pk).update(full_name=displaced(holder.full_name, holder.github_id), gone=True)
        return own
    if own:
        merge(holder, into=own.pk)
        own.refresh_from_db()
    return own or holder


def displaced(full_name: str, github_id: int) -> str:
    return f"{full_name}~{github_id}"


def is_displaced(repo: Repo) -> bool:
    return "~" in repo.full_name


@transaction.atomic
def merge(duplicate: Repo, into: int) -> None:
    """Two rows turned out to be one repo: hand whatever refers to `duplicate` to the other."""
    one_writer()
    Repo.objects.filter(pk=into, listed=False).update(listed=duplicate.listed)
    _hand_over({duplicate: into})
    remember_names([(duplicate, into)])


def remember_names(renamed: Iterable[tuple[Repo, int]]) -> None:
    """Each is a row as it was, and the key of the repo that it has become."""
    names = {old.full_name.lower(): key for old, key in renamed if old.listed and not is_displaced(old)}
    FormerName.objects.bulk_create(
        [FormerName(name, key) for name, key in names.items()],
        update_conflicts=True,
        unique_fields=["name"],
        update_fields=["repo"],
    )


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
            if holder and row.github_id:
                row.full_name = displaced(row.full_name, row.github_id)
            row.save(update_fields=["github_id", "full_name"])
    RepoCount.objects.filter(repo__in=successors).delete()
    _hand_over(successors)
    if text_ids := [row.text_id for row in successors if row.text_id]:
        vectors.prune_unused(text_ids)  # A vector depends a little on the texts that were encoded with it.


def references() -> list[models.ManyToOneRel]:
    """What refers to a repo, in every app. A relation that deletes nothing is an index, which is renewed instead."""
    relations = (each for each in Repo._meta.get_fields(include_hidden=True) if isinstance(each, models.ManyToOneRel))
    return [relation for relation in relations if relation.on_delete is not models.DO_NOTHING]


def _hand_over(successors: dict[Repo, int]) -> None:
    """Delete each of these repos, and have whatever referred to it refer to its successor."""
    keys = {old.pk: new for old, new in successors.items()}
    for relation in references():
        referrers, column = relation.related_model._base_manager, relation.field.attname
        for old in set(referrers.filter(**{f"{column}__in": keys}).values_list(column, flat=True)):
            _update_where_possible(referrers.filter(**{column: old}), {column: keys[old]})
    Repo.objects.filter(pk__in=keys).delete()
    for old, new in successors.items():
        inherited = {name: value for name in INHERITED if (value := getattr(old, name))}
        Repo.objects.filter(pk=new).update(**inherited)


def _update_where_possible(rows: QuerySet, values: dict[str, int]) -> None:
    """A row is left as it is if there is such a row already."""
    try:
        with transaction.atomic():
            rows.update(**values)
    except IntegrityError:
        for key in rows.values_list("pk", flat=True):
            with suppress(IntegrityError), transaction.atomic():
                rows.filter(pk=key).update(**values)
