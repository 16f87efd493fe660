"""GitHub's people in the catalogue. A person is their id: logins change and are reused."""

from django.db import transaction

from catalog.github.records import Person
from catalog.identity import one_writer
from catalog.models import Removal, Repo, StarList, Starrer


@transaction.atomic
def store_person(person: Person) -> Starrer:
    """Their row, under their present login. Somebody new is not enrolled."""
    one_writer()
    people = Starrer.objects.filter(source=Starrer.Source.GITHUB)
    starrer, holder = people.filter(github_id=person.id).first(), people.named(person.login).first()
    if holder and holder != starrer:
        if starrer or holder.github_id:
            _rename(holder, f"{holder.login}~{holder.pk}")
        else:
            starrer = holder  # Imported as a GitHub login, and so far known by name alone.
    if starrer is None:
        return people.create(source=Starrer.Source.GITHUB, github_id=person.id, login=person.login, enrolled=False)
    starrer.github_id = person.id
    _rename(starrer, person.login)
    return starrer


@transaction.atomic
def set_private(starrer: Starrer, private: bool) -> None:
    """Somebody on the removal list who signs in has a shelf, but stays private whatever GitHub shows."""
    private = private or Removal.objects.covering(starrer.login, starrer.github_id).exists()
    if starrer.private and not private:
        one_writer()
        if starrer.claimed:  # Read again in public, since our copy may hold what they have since unstarred in private.
            starrer.stars.all().delete()
            StarList.objects.filter(starrer=starrer).update(full_at=None, next_page="", whole=False)
        Repo.objects.filter(stars__starrer=starrer, listed=False).update(listed=True)
    starrer.private = private
    Starrer.objects.filter(pk=starrer.pk).update(private=private)


@transaction.atomic
def remove(login: str) -> Removal:
    """Delete this person's stars, however they came here, and keep them out from now on."""
    one_writer()
    people = Starrer.objects.copies_of(login)
    github_id = people.exclude(github_id=None).values_list("github_id", flat=True).first()
    people.delete()
    known = {"github_id": github_id} if github_id else {}
    if github_id:  # An earlier holder of the login stays out too, by their id.
        for earlier in Removal.objects.filter(login=login.lower(), github_id__isnull=False).exclude(**known):
            Removal.objects.filter(pk=earlier.pk).update(login=f"{earlier.login}~{earlier.pk}")
    return Removal.objects.update_or_create(login=login.lower(), defaults=known)[0]


def _rename(starrer: Starrer, login: str) -> None:
    """Somebody who has signed in takes their imported copy along, unless there is one under the new login already."""
    if starrer.claimed and starrer.login.lower() != login.lower():
        imported = Starrer.objects.filter(source=Starrer.Source.IMPORTED)
        if imported.named(login).exists():
            imported.named(starrer.login).delete()
        imported.named(starrer.login).update(login=login)
    starrer.login = login
    starrer.save(update_fields=["github_id", "login"])
