"""What people tell the site about repos. All of it is private."""

from django.conf import settings
from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from catalog.models import Repo


class FeedbackQuerySet(models.QuerySet["Feedback"]):
    def standing(self) -> "FeedbackQuerySet":
        """Where feedback on a repo disagrees, the latest holds. Only saving and liking agree."""
        later = Feedback.objects.filter(
            user=OuterRef("user"), repo=OuterRef("repo"), created_at__gt=OuterRef("created_at")
        )
        agreeing = [Feedback.Kind.SAVED, Feedback.Kind.LIKED]
        return self.exclude(Exists(later.exclude(kind__in=agreeing)) | (Exists(later) & ~Q(kind__in=agreeing)))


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

    objects = FeedbackQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "repo", "kind"], name="feedback_given_once")]

    def __str__(self) -> str:
        return f"{self.user_id} {self.kind} {self.repo_id}"


class Mute(models.Model):
    class Kind(models.TextChoices):
        OWNER = "owner"
        TOPIC = "topic"
        SUBJECT = "subject"

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="mutes", db_index=False)
    kind = models.CharField(max_length=10, choices=Kind)
    name = models.CharField(max_length=200, help_text="In lower case.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "kind", "name"], name="muted_once")]

    def __str__(self) -> str:
        return f"{self.kind} {self.name}"


class Preferences(models.Model):
    """How somebody has set up their own shelf."""

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, primary_key=True)
    controls = models.JSONField(default=dict, help_text="The dial and the filters, as a shelf's address gives them.")
    interests = ArrayField(models.CharField(max_length=200), default=list, help_text="Those that they started from.")

    class Meta:
        verbose_name_plural = "preferences"

    def __str__(self) -> str:
        return f"Preferences of {self.user_id}"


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
