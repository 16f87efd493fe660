"""What the site remembers of its dealings with GitHub, where every process can see it."""

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Q
from django.db.models.functions import Now

from catalog.models.people import Starrer
from catalog.models.repos import Repo


class Quota(models.Model):
    """What GitHub last said about one credential's allowance for one resource."""

    credential = models.CharField(max_length=100)
    resource = models.CharField(max_length=20)
    limit = models.IntegerField(null=True)
    remaining = models.IntegerField(null=True)
    resets_at = models.DateTimeField(db_default=Now())
    paused_until = models.DateTimeField(db_default=Now(), help_text="After GitHub refused a request.")
    strikes = models.SmallIntegerField(default=0, help_text="Refusals in a row. Each doubles the pause.")
    turn_at = models.DateTimeField(db_default=Now(), help_text="The latest turn given to a background request.")

    class Meta:
        verbose_name = "GitHub quota"
        constraints = [models.UniqueConstraint(fields=["credential", "resource"], name="one_quota_per_resource")]

    def __str__(self) -> str:
        return f"{self.credential}: {self.resource}"


class StarList(models.Model):
    """How far one person's stars have been read. A pass runs from their newest star back, a page at a time."""

    class Maintainer(models.TextChoices):
        LOOKUP = "lookup", "Look-ups"
        CRAWL = "crawl", "The crawl"
        ACCOUNT = "account", "Their own sync"

    starrer = models.OneToOneField(Starrer, models.CASCADE, primary_key=True, related_name="star_list")
    maintainer = models.CharField(max_length=10, choices=Maintainer)
    due_at = models.DateTimeField(db_default=Now(), help_text="When the crawl next reads a page.")
    leased_until = models.DateTimeField(db_default=Now())
    read_at = models.DateTimeField(null=True, help_text="When the first page was last read.")
    full_at = models.DateTimeField(null=True, help_text="When the last full pass ended.")
    newest_at = models.DateTimeField(null=True, help_text="A pass stops at this star. Null in a full pass.")
    whole = models.BooleanField(default=False, help_text="Whether any pass has reached their oldest star.")
    etag = models.CharField(max_length=200, blank=True)
    next_page = models.TextField(blank=True, help_text="Empty between passes.")
    pages_read = models.IntegerField(default=0)
    pages = models.IntegerField(default=0)
    seen = ArrayField(models.IntegerField(), default=list, help_text="The repos met in this pass.")

    class Meta:
        indexes = [
            models.Index(fields=["pages_read", "due_at"], condition=Q(maintainer="crawl"), name="lists_to_crawl")
        ]

    def __str__(self) -> str:
        return f"Stars of {self.starrer_id}"

    @property
    def partial(self) -> bool:
        """Whether stars are missing: the oldest, or those between this pass's place and the last pass's newest."""
        return not self.whole or bool(self.next_page and self.newest_at)


class CrawlTask(models.Model):
    """Any other request that the crawl means to make."""

    class Kind(models.TextChoices):
        FOLLOWING = "following"
        EVENTS = "events"
        ARCHIVE = "archive"
        SEARCH = "search"
        OWN_REPOS = "own-repos"
        DETAILS = "details"
        BATCH = "batch"  # Details again, but read by the fast workers, many at once.

    name = models.CharField(max_length=100, primary_key=True, help_text="The kind and the subject.")
    kind = models.CharField(max_length=10, choices=Kind)
    starrer = models.ForeignKey(Starrer, models.CASCADE, null=True)
    repo = models.ForeignKey(Repo, models.CASCADE, null=True)
    rank = models.IntegerField(default=0, help_text="The lowest goes first.")
    due_at = models.DateTimeField(db_default=Now())
    leased_until = models.DateTimeField(db_default=Now())

    class Meta:
        indexes = [models.Index(fields=["kind", "rank", "due_at"], name="crawl_tasks_in_order")]

    def __str__(self) -> str:
        return self.name


class RemovalQuerySet(models.QuerySet["Removal"]):
    def covering(self, login: str, github_id: int | None = None) -> "RemovalQuerySet":
        """Where both ids are known they decide, since the login may have passed to somebody else."""
        if github_id is None:
            return self.filter(login=login.lower())
        return self.filter(Q(github_id=github_id) | Q(login=login.lower(), github_id=None))


class Removal(models.Model):
    """Somebody who asked to be kept out of the corpus."""

    login = models.CharField(max_length=200, unique=True, help_text="Their stars are deleted when you save.")
    github_id = models.BigIntegerField(null=True, editable=False, help_text="Keeps them out after a rename.")
    created_at = models.DateTimeField(db_default=Now(), editable=False)

    objects = RemovalQuerySet.as_manager()

    class Meta:
        verbose_name = "removed login"

    def __str__(self) -> str:
        return self.login
