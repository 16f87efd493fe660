from collections.abc import Iterable

from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex
from django.db import models
from django.db.models import Value
from django.db.models.functions import Lower, Upper
from django.urls import reverse
from pgvector.django import HalfVectorField

from catalog.models.blocks import BlockedOwner
from catalog.text.encoder import DIMENSIONS

WITHDRAWN = models.Q(gone=True) | models.Q(blocked=True)
NAME_ONLY = models.Q(description="", topics=[], created_at=None, pushed_at=None, stargazers_count=None)


class TextVector(models.Model):
    """One text as one encoder reads it, shared by every repo with that text."""

    encoder = models.CharField(max_length=100)
    digest = models.UUIDField(help_text="The first 128 bits of the text's SHA-256.")
    vector = HalfVectorField(dimensions=DIMENSIONS)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["digest", "encoder"], name="one_vector_per_text")]

    def __str__(self) -> str:
        return f"{self.encoder} {self.digest}"


class RepoQuerySet(models.QuerySet["Repo"]):
    def nameable(self) -> "RepoQuerySet":
        """The repos that a page may name to somebody who starred them."""
        return self.exclude(WITHDRAWN).exclude(owner__in=BlockedOwner.objects.values("name"))

    def withdrawn_ids(self) -> "RepoQuerySet":
        """The keys of the rest, in a form that reads only indexes."""
        by_owner = self.filter(owner__in=BlockedOwner.objects.values("name")).values("pk")
        return self.filter(WITHDRAWN).values("pk").union(by_owner)  # type: ignore[return-value]

    def showable(self) -> "RepoQuerySet":
        """The repos that may be recommended or found."""
        return self.nameable().filter(listed=True)

    def name_only(self) -> "RepoQuerySet":
        """The repos of which we know the name, and at most a language."""
        return self.filter(NAME_ONLY)

    def detailed(self) -> "RepoQuerySet":
        """The rest."""
        return self.exclude(NAME_ONLY)

    def named(self, *full_names: str) -> "RepoQuerySet":
        return self.alias(key=Lower("full_name")).filter(key__in=[name.lower() for name in full_names])

    def by_name(self, full_names: Iterable[str]) -> dict[str, "Repo"]:
        """By these names in lower case. One that no repo has now leads to the repo that had it."""
        names = {name.lower() for name in full_names}
        found = {repo.full_name.lower(): repo for repo in self.named(*names)}
        former = self.annotate(former=models.F("former_names__name")).filter(former__in=names - found.keys())
        return found | {repo.former: repo for repo in former}


class Repo(models.Model):
    """A public repo. It is its GitHub id where that is known, since names change and are reused."""

    github_id = models.BigIntegerField(null=True, blank=True, unique=True)
    contest_id = models.IntegerField(null=True, blank=True, unique=True)
    file_id = models.BigIntegerField(null=True, editable=False, help_text="From a file, and perhaps not GitHub's.")
    full_name = models.CharField(max_length=200)
    owner = models.GeneratedField(
        expression=Lower(models.Func("full_name", Value("/"), Value(1), function="split_part")),
        output_field=models.CharField(max_length=200),
        db_persist=True,
    )
    description = models.TextField(blank=True, db_default="", default="")
    language = models.CharField(max_length=100, blank=True, db_default="", default="")
    topics = ArrayField(models.CharField(max_length=100), blank=True, db_default=[], default=list)
    created_at = models.DateTimeField(null=True, blank=True)
    pushed_at = models.DateTimeField(null=True, blank=True)
    stargazers_count = models.IntegerField(null=True, blank=True)
    license = models.CharField(max_length=100, blank=True, db_default="", default="", help_text="Its SPDX id.")
    release_tag = models.CharField(max_length=100, blank=True, db_default="", default="", help_text="The latest.")
    released_at = models.DateTimeField(null=True, blank=True)
    archived = models.BooleanField(db_default=False, default=False)
    fork = models.BooleanField(db_default=False, default=False)
    parent = models.ForeignKey("self", models.SET_NULL, null=True, blank=True, related_name="forks")
    text = models.ForeignKey(
        TextVector,
        models.SET_NULL,
        null=True,
        blank=True,
        help_text="Of the name and description. Whoever changes either clears it, and it is computed again.",
    )
    sample = models.BooleanField(db_default=False, default=False, help_text="Its details are the sample's.")
    listed = models.BooleanField(db_default=True, default=True, help_text="Off if known only from private stars.")
    gone = models.BooleanField(db_default=False, default=False, help_text="Deleted, private or taken down.")
    blocked = models.BooleanField(db_default=False, default=False, help_text="Kept off the site by its operator.")
    imported = models.BooleanField(db_default=False, default=False, help_text="From a file of repos: it needs no star.")
    shown_on = models.DateField(null=True, editable=False, help_text="When a public page last showed it.")
    uploader = models.ForeignKey(
        "Starrer",
        models.CASCADE,
        null=True,
        editable=False,
        related_name="uploaded_repos",
        help_text="The row is what their uploaded list says of a repo, and only they see it.",
    )
    stands_for = models.ForeignKey(
        "self", models.SET_NULL, null=True, editable=False, related_name="+", help_text="The listed row of that repo."
    )

    objects = RepoQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(Lower("full_name"), name="one_repo_per_name")]
        indexes = [
            models.Index(fields=["owner"], name="repos_by_owner"),
            models.Index(Upper("language"), name="repos_by_language"),
            models.Index(fields=["id"], condition=WITHDRAWN, name="withdrawn_repos"),
            GinIndex(fields=["topics"], name="repos_by_topic"),
        ]

    def __str__(self) -> str:
        return self.full_name

    def get_absolute_url(self) -> str:
        return reverse("repo", args=self.plain_name.split("/", 1))

    @property
    def plain_name(self) -> str:
        """Without the mark that tells a displaced or an uploaded row from the one that holds its name."""
        return self.full_name.partition("~")[0]

    @property
    def name_only(self) -> bool:
        return (
            not (self.description or self.topics or self.created_at or self.pushed_at) and self.stargazers_count is None
        )


class FormerName(models.Model):
    """A name that a listed repo has had. A repo that has it now comes first."""

    name = models.CharField(max_length=200, primary_key=True, help_text="In lower case.")
    repo = models.ForeignKey(Repo, models.CASCADE, related_name="former_names")

    def __str__(self) -> str:
        return self.name


class RepoCount(models.Model):
    """GitHub's counts as first seen in a month, so that training on a past date reads what was known then."""

    pk = models.CompositePrimaryKey("repo", "month")
    repo = models.ForeignKey(Repo, models.CASCADE, related_name="counts", db_index=False)
    month = models.DateField(help_text="The first day of the month of `seen_at`.")
    seen_at = models.DateTimeField()
    stars = models.IntegerField(null=True)
    forks = models.IntegerField(null=True)
    size = models.IntegerField(null=True, help_text="In kilobytes.")

    def __str__(self) -> str:
        return f"{self.repo_id} in {self.month:%B %Y}"


class Readme(models.Model):
    repo = models.OneToOneField(Repo, models.CASCADE, primary_key=True)
    text = models.TextField(blank=True, help_text="Empty if the repo has none.")
    fetched_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"README of {self.repo_id}"


class Fingerprint(models.Model):
    """What Claude made of a README."""

    repo = models.OneToOneField(Repo, models.CASCADE, primary_key=True)
    category = models.CharField(max_length=40)
    maturity = models.CharField(max_length=40)
    audience = ArrayField(models.CharField(max_length=40), default=list)
    pitch = models.CharField(max_length=300)
    readme_hash = models.CharField(max_length=64)
    readme_at = models.DateTimeField(help_text="When that README was fetched. No earlier cut sees this fingerprint.")
    text = models.ForeignKey(
        TextVector, models.SET_NULL, null=True, blank=True, help_text="Of the name, pitch and description."
    )

    def __str__(self) -> str:
        return self.pitch
