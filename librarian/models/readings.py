import uuid

from django.db import models

from catalog.models import Repo
from librarian.models.spend import Spend


class Batch(models.Model):
    """A message batch, from just before it is submitted until its results are stored."""

    token = models.UUIDField(default=uuid.uuid4, help_text="Begins each custom id, so the batch can be recognised.")
    remote_id = models.CharField(max_length=200, blank=True, help_text="Empty until the API's answer is recorded.")
    size = models.IntegerField()
    spend = models.OneToOneField(Spend, models.PROTECT)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        verbose_name_plural = "open batches"

    def __str__(self) -> str:
        return self.remote_id or "an unconfirmed batch"

    def custom_id(self, repo_id: int) -> str:
        return f"{self.token.hex}-{repo_id}"


class Reading(models.Model):
    """The latest attempt to fingerprint a repo. It is written before the call, so that a crash can't repeat one."""

    class State(models.TextChoices):
        SENT = "sent"
        DONE = "done"
        EMPTY = "empty", "Too little to read"
        REFUSED = "refused"
        MALFORMED = "malformed"
        LOST = "lost", "Answer lost"
        EXPIRED = "expired"
        ERRORED = "errored"

    UNPAID = (State.EXPIRED, State.ERRORED)

    repo = models.OneToOneField(Repo, models.CASCADE, primary_key=True)
    readme_hash = models.CharField(max_length=64)
    readme_at = models.DateTimeField(help_text="When that README was fetched.")
    checked_at = models.DateTimeField(help_text="The latest fetch that was seen to have the same hash.")
    state = models.CharField(max_length=10, choices=State, default=State.SENT)
    failures = models.SmallIntegerField(default=0, help_text="Unpaid ones, for this README.")
    note = models.CharField(max_length=300, blank=True)
    batch = models.ForeignKey(Batch, models.SET_NULL, null=True, blank=True, related_name="readings")

    def __str__(self) -> str:
        return f"Reading of {self.repo_id}: {self.state}"
