import uuid

from django.conf import settings
from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.urls import reverse


class Conversation(models.Model):
    """It belongs to a signed-in user or else to a guest, who is a random token in a browser's session."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    user = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.CASCADE, null=True, blank=True, related_name="conversations"
    )
    guest = models.UUIDField(null=True, blank=True, db_index=True)
    title = models.CharField(max_length=80)
    updated_at = models.DateTimeField(auto_now=True)

    class Meta:
        ordering = ["-updated_at"]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("conversation", args=[self.pk])


class Turn(models.Model):
    """A question and its answer."""

    class By(models.TextChoices):
        CLAUDE = "claude", "Asked through Claude"
        PARSER = "parser", "Read by the parser, without Claude"
        FILTERS = "filters", "Your filters"

    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="turns")
    question = models.TextField()
    asked_at = models.DateTimeField(auto_now_add=True)
    claimed_at = models.DateTimeField(null=True, blank=True, help_text="When Claude was asked, which happens once.")
    by = models.CharField(max_length=10, choices=By, blank=True, help_text="Empty until it is answered.")
    answer = models.TextField(blank=True)
    notes = ArrayField(models.TextField(), default=list, blank=True)
    query = models.JSONField(null=True, blank=True, help_text="The parameters of the query behind the cards.")
    repo_ids = ArrayField(models.IntegerField(), default=list, blank=True, help_text="The cards, in order.")
    returned = ArrayField(models.TextField(), default=list, blank=True, help_text="Every repo that a tool named.")
    # Text, since jsonb reorders keys and the API wants its own words back unchanged.
    messages = models.TextField(blank=True, help_text="What this turn added to Claude's history, as JSON.")
    binding = models.CharField(max_length=64, blank=True, help_text="Of the model, prompt and tools that it had.")

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.question

    @property
    def among_stars(self) -> bool:
        """Whether its cards are the person's own stars, which may be private."""
        return bool(self.query and self.query.get("starred"))
