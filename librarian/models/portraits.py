from django.conf import settings
from django.db import models


class Portrait(models.Model):
    """The latest that Claude was asked to write of somebody. With neither text nor problem, it is being written."""

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, primary_key=True)
    digest = models.CharField(max_length=64, help_text="Of the stars that it describes.")
    asked_at = models.DateTimeField()
    text = models.TextField(blank=True)
    withheld = models.IntegerField(default=0, help_text="Sentences that named a repo which isn't theirs.")
    problem = models.TextField(blank=True, help_text="Why there is no text.")

    def __str__(self) -> str:
        return f"Portrait of user {self.user_id}"
