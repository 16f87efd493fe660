"""What people tell the site about repos. All of it is private."""

from django.conf import settings
from django.db import models
from django.utils import timezone

from catalog.models import Repo


class Feedback(models.Model):
    """One piece of feedback on one repo. Rows never overwrite each other, so deleting one undoes exactly that one."""

    class Kind(models.TextChoices):
        SAVED = "saved", "Saved"
        LIKED = "liked", "More like this"
        DISMISSED = "dismissed", "Not interested"
        IGNORED = "ignored", "A star without influence"

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="feedback", db_index=False)
    repo = models.ForeignKey(Repo, models.CASCADE, related_name="feedback")
    kind = models.CharField(max_length=10, choices=Kind)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "repo", "kind"], name="feedback_given_once")]

    def __str__(self) -> str:
        return f"{self.user_id} {self.kind} {self.repo_id}"


class Mute(models.Model):
    class Kind(models.TextChoices):
        OWNER = "owner"
        TOPIC = "topic"

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="mutes", db_index=False)
    kind = models.CharField(max_length=10, choices=Kind)
    name = models.CharField(max_length=200, help_text="In lower case.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "kind", "name"], name="muted_once")]

    def __str__(self) -> str:
        return f"{self.kind} {self.name}"


class Report(models.Model):
    """A visitor's complaint about a repo, for the operator."""

    class Reason(models.TextChoices):
        MALWARE = "malware", "Malware or a scam"
        SPAM = "spam", "Spam or bought stars"
        ABUSE = "abuse", "Abusive or illegal content"
        OTHER = "other", "Something else"

    repo = models.ForeignKey(Repo, models.CASCADE, related_name="reports")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True, blank=True, related_name="reports")
    reason = models.CharField(max_length=10, choices=Reason)
    note = models.CharField(max_length=500, blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    closed = models.BooleanField(default=False)

    def __str__(self) -> str:
        return f"{self.repo}: {self.get_reason_display()}"
