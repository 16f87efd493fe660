"""Everything that a person can tell the site, each with its exact undoing."""

from collections.abc import Iterable

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from accounts.people import starrer_of
from catalog.errors import Refusal
from catalog.models import Repo, Star
from recommender.models import Feedback, Mute

MAX_FEEDBACK_ROWS = 10_000
MAX_MUTES = 500
MAX_SUBJECTS = 20  # Each costs a pass over the catalogue.


class UnknownRepo(Refusal):
    status = 404


def repo_for(user: User, full_name: str) -> Repo:
    """A repo that they may give feedback on: a showable one, one of their stars, or one that has their feedback."""
    theirs = Exists(Star.objects.filter(repo=OuterRef("pk"), starrer=starrer_of(user)))
    marked = Exists(user.feedback.filter(repo=OuterRef("pk")))
    allowed = Repo.objects.showable() | Repo.objects.filter(theirs | marked)
    if repo := allowed.by_name([full_name]).get(full_name.lower()):
        return repo
    raise UnknownRepo(f"No repo here is called {full_name}.")


@transaction.atomic
def give(user: User, repo: Repo, kind: str) -> None:
    """Record feedback of a `Feedback.Kind`. Repeating one makes it the latest."""
    Feedback.objects.update_or_create(user=user, repo=repo, kind=kind, defaults={"created_at": timezone.now()})
    if user.feedback.count() > MAX_FEEDBACK_ROWS:
        raise Refusal(
            f"You have marked {MAX_FEEDBACK_ROWS:,} repos, which is the limit. Remove some on the Saved page."
        )


def withdraw(user: User, repo: Repo, kind: str) -> None:
    user.feedback.filter(repo=repo, kind=kind).delete()


@transaction.atomic
def like_all(user: User, repos: Iterable[Repo]) -> None:
    for repo in repos:
        give(user, repo, Feedback.Kind.LIKED)


@transaction.atomic
def mute(user: User, kind: str, name: str) -> None:
    """Keep an owner, a topic or a subject, by `Mute.Kind`, off their shelf."""
    Mute.objects.get_or_create(user=user, kind=kind, name=name.lower())
    if user.mutes.count() > MAX_MUTES:
        raise Refusal(f"You have muted {MAX_MUTES} names, which is the limit. Remove some on the Saved page.")
    if kind == Mute.Kind.SUBJECT and user.mutes.filter(kind=kind).count() > MAX_SUBJECTS:
        raise Refusal(f"You have muted {MAX_SUBJECTS} subjects, which is the limit. Remove some on the Saved page.")


def unmute(user: User, kind: str, name: str) -> None:
    user.mutes.filter(kind=kind, name=name.lower()).delete()


def given(user: User, *kinds: str) -> QuerySet[Feedback]:
    """What still holds, newest first, with the repos loaded."""
    standing = Feedback.objects.standing().filter(user=user, kind__in=kinds)
    return standing.select_related("repo__fingerprint").order_by("-created_at", "-pk")


def saved(user: User) -> QuerySet[Feedback]:
    return given(user, Feedback.Kind.SAVED).filter(repo__in=Repo.objects.nameable())


def saved_but_withdrawn(user: User) -> QuerySet[Feedback]:
    return given(user, Feedback.Kind.SAVED).filter(repo__in=Repo.objects.withdrawn_ids())
