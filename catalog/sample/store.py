"""Putting the sample into the catalogue, and taking it out again."""

from collections.abc import Iterable

from django.db import connection, transaction
from django.db.models import Exists, Model, OuterRef

from catalog.github.store import unlist_unless_starred
from catalog.identity import one_writer
from catalog.models import CrawlTask, Fingerprint, GraphNode, Readme, Repo, RepoCount, Star, Starrer, TrendingEntry
from catalog.public.trending import fill_languages
from catalog.sample.interests import INTERESTS, simulated_people

KEPT_BY: tuple[type[Model], ...] = (CrawlTask, Fingerprint, GraphNode, Readme, RepoCount, Star, TrendingEntry)


def sample_is_loaded() -> bool:
    return Starrer.objects.filter(source=Starrer.Source.SAMPLE).exists()


@transaction.atomic
def load_sample() -> None:
    """Add whatever of the sample is missing. A repo that is already there is left as it is."""
    one_writer()
    repos = [
        Repo(
            full_name=each.full_name,
            description=each.description,
            language=each.language,
            topics=list(each.topics),
            sample=True,
        )
        for interest in INTERESTS.values()
        for each in interest.repos
    ]
    Repo.objects.bulk_create(repos, ignore_conflicts=True)
    starred = simulated_people()
    people = [Starrer(source=Starrer.Source.SAMPLE, login=login) for login in starred]
    Starrer.objects.bulk_create(people, ignore_conflicts=True)
    logins = [login for login, names in starred.items() for _ in names]
    names = [name for names in starred.values() for name in names]
    with connection.cursor() as cursor:
        cursor.execute(
            """INSERT INTO catalog_star (starrer_id, repo_id, exact)
               SELECT starrer.id, repo.id, false FROM unnest(%s::text[], %s::text[]) AS star (login, name)
               JOIN catalog_starrer AS starrer ON lower(starrer.login) = star.login AND starrer.source = %s
               JOIN catalog_repo AS repo ON lower(repo.full_name) = lower(star.name)
               ON CONFLICT DO NOTHING""",
            [logins, names, Starrer.Source.SAMPLE.value],
        )


@transaction.atomic
def remove_sample(also_kept_by: Iterable[type[Model]]) -> None:
    """Delete the sample. A repo stays, as a bare name, if it has a fork or a row in one of the tables that keep it."""
    one_writer()
    Starrer.objects.filter(source=Starrer.Source.SAMPLE).delete()
    # Locked first, so that nobody saves one between the check and the deletion.
    keys = list(Repo.objects.filter(sample=True).select_for_update().values_list("pk", flat=True))
    samples = Repo.objects.filter(pk__in=keys)
    unused = samples.filter(~Exists(Repo.objects.filter(parent=OuterRef("pk"))), blocked=False)
    for model in (*KEPT_BY, *also_kept_by):
        unused = unused.exclude(Exists(model._base_manager.filter(repo=OuterRef("pk"))))
    unused.delete()
    unlist_unless_starred(samples)
    Fingerprint.objects.filter(repo__in=samples).update(text=None)
    samples.update(description="", language="", topics=[], text=None, sample=False)
    fill_languages(keys)
