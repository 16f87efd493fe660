from django.db import models
from django.db.models import Q
from django.db.models.functions import Lower
from django.db.models.lookups import In

from catalog.models.repos import Repo


class StarrerQuerySet(models.QuerySet["Starrer"]):
    def public(self) -> "StarrerQuerySet":
        """Those whose stars may appear on a public page. An imported copy of somebody who has signed in may not."""
        claimed = Starrer.objects.filter(claimed=True).values(key=Lower("login"))
        return self.filter(private=False).exclude(In(Lower("login"), claimed), source=Starrer.Source.IMPORTED)

    def corpus(self) -> "StarrerQuerySet":
        """Those whose stars count for what others see."""
        return self.public().filter(enrolled=True)

    def real_corpus(self) -> "StarrerQuerySet":
        """Those whom a real model learns from."""
        return self.corpus().exclude(source=Starrer.Source.SAMPLE)

    def named(self, *logins: str) -> "StarrerQuerySet":
        return self.alias(key=Lower("login")).filter(key__in=[login.lower() for login in logins])

    def by_login(self, *logins: str) -> dict[str, "Starrer"]:
        """Whom each login means, in lower case: whoever signed in with it, or else a sample, imported or GitHub one."""
        people = self.named(*logins).exclude(source=Starrer.Source.UPLOADED)
        return {each.login.lower(): each for each in people.order_by("claimed", "source")}

    def copies_of(self, login: str) -> "StarrerQuerySet":
        """Every row that holds the stars of the real person with this login."""
        return self.named(login).exclude(source=Starrer.Source.SAMPLE)


class Starrer(models.Model):
    """Somebody with stars. People of different sources are never merged, even under one login."""

    class Source(models.TextChoices):
        GITHUB = "github", "GitHub"
        IMPORTED = "imported"
        SAMPLE = "sample"
        UPLOADED = "uploaded"

    source = models.CharField(max_length=10, choices=Source)
    github_id = models.BigIntegerField(null=True, blank=True, unique=True)
    login = models.CharField(max_length=200)
    enrolled = models.BooleanField(db_default=True, default=True, help_text="Off for somebody only looked up.")
    private = models.BooleanField(db_default=False, default=False, help_text="Only their own token sees their stars.")
    claimed = models.BooleanField(db_default=False, default=False, help_text="They have signed in with this login.")

    objects = StarrerQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(Lower("login"), "source", name="one_starrer_per_login")]

    def __str__(self) -> str:
        return self.login

    @property
    def has_unread_stars(self) -> bool:
        return self.source == Starrer.Source.GITHUB and hasattr(self, "star_list") and self.star_list.partial


class Star(models.Model):
    pk = models.CompositePrimaryKey("starrer", "repo")
    starrer = models.ForeignKey(Starrer, models.CASCADE, related_name="stars", db_index=False)
    repo = models.ForeignKey(Repo, models.CASCADE, related_name="stars")
    starred_at = models.DateTimeField(null=True)
    exact = models.BooleanField(help_text="Off if the star came on or before `starred_at`, or has no date.")

    class Meta:
        constraints = [
            models.CheckConstraint(
                condition=Q(exact=False) | Q(starred_at__isnull=False), name="exact_stars_have_dates"
            )
        ]

    def __str__(self) -> str:
        return f"{self.starrer_id} starred {self.repo_id}"
