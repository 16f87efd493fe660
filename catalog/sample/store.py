"""Putting the sample into the catalogue, and taking it out again."""

from django.contrib.auth import get_user_model
from django.db import connection, transaction
from django.db.models import Exists, ForeignObjectRel, Model, OuterRef

from catalog.github.store import unlist_unless_starred
from catalog.models import Fingerprint, Repo, Starrer
from catalog.sample.interests import INTERESTS, simulated_people


def sample_is_loaded() -> bool:
    return Starrer.objects.filter(source=Starrer.Source.SAMPLE).exists()


@transaction.atomic
def load_sample() -> None:
    """Add whatever of the set is missing. A repo that is already there is left as it is."""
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
def remove_sample() -> None:
    """Delete the set. A repo that something real refers to stays, with nothing but its name."""
    Starrer.objects.filter(source=Starrer.Source.SAMPLE).delete()
    # Locked first, so that nobody saves one between the check and the deletion.
    samples = Repo.objects.filter(
        pk__in=list(Repo.objects.filter(sample=True).select_for_update().values_list("pk", flat=True))
    )
    unused = samples.filter(blocked=False)
    for relation in Repo._meta.get_fields(include_hidden=True):
        if isinstance(relation, ForeignObjectRel) and _is_real(model := relation.field.model):
            unused = unused.exclude(Exists(model._base_manager.filter(**{relation.field.name: OuterRef("pk")})))
    unused.delete()
    unlist_unless_starred(samples)
    Fingerprint.objects.filter(repo__in=samples).update(text=None)
    samples.update(description="", language="", topics=[], text=None, sample=False)


def _is_real(model: type[Model]) -> bool:
    """Rows of the catalogue and of visitors are real. The rest, such as a model's vectors, were only computed."""
    owned = model._meta.app_label == "catalog" or _is_personal(model, frozenset())
    return owned and not getattr(model, "only_shown", False)


def _is_personal(model: type[Model], seen: frozenset[type[Model]]) -> bool:
    owners = {field.related_model for field in model._meta.fields if isinstance(field.related_model, type)} - seen
    return model in (get_user_model(), Starrer) or any(_is_personal(owner, seen | {model}) for owner in owners)
