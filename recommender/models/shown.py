"""What people have been shown, on their shelves and in their feeds."""

from secrets import token_urlsafe

from django.conf import settings
from django.db import models

from catalog.models import Repo


class Visit(models.Model):
    """A person's latest stay at their shelf."""

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, primary_key=True)
    started_at = models.DateTimeField()
    seen_at = models.DateTimeField()
    address = models.TextField(blank=True, db_default="", default="", help_text="The query of the shelf last read.")
    pages = models.JSONField(db_default=[], default=list, help_text="Its picks, page by page, up to the one last read.")

    def __str__(self) -> str:
        return f"{self.user_id} at {self.seen_at}"


class Impression(models.Model):
    """A pick that a person has had before them. The version and probability are those of its latest visit."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="impressions", db_index=False)
    repo = models.ForeignKey(Repo, models.CASCADE, related_name="impressions")
    visits = models.IntegerField(default=1, help_text="During how many visits it was shown.")
    shown_at = models.DateTimeField(help_text="When the latest of those visits began.")
    version_id = models.IntegerField()
    probability = models.FloatField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "repo"], name="one_impression_per_repo")]

    def __str__(self) -> str:
        return f"{self.user_id} saw {self.repo_id}"


class Feed(models.Model):
    """Whoever has the token can read the feed, so a new token revokes the old address."""

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, primary_key=True)
    token = models.CharField(max_length=64, unique=True, default=token_urlsafe)

    def __str__(self) -> str:
        return f"Feed of {self.user_id}"


class FeedEntry(models.Model):
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="feed_entries", db_index=False)
    repo = models.ForeignKey(Repo, models.CASCADE, related_name="feed_entries")
    created_at = models.DateTimeField()
    reason = models.TextField(blank=True)

    class Meta:
        verbose_name_plural = "feed entries"
        constraints = [models.UniqueConstraint(fields=["user", "repo"], name="one_entry_per_repo")]

    def __str__(self) -> str:
        return f"{self.repo_id} for {self.user_id}"
