from django.conf import settings
from django.db import models

from catalog.models import Starrer


class Account(models.Model):
    """Links somebody who signs in to their stars, and records how far their sync has come."""

    class Proof(models.TextChoices):
        SIGN_IN = "sign-in", "Signed in with GitHub"
        SITE_TOKEN = "site-token", "Owns GITHUB_TOKEN"
        UPLOAD = "upload", "Uploaded a list"
        NONE = "none", "Only typed"

    class Stage(models.TextChoices):
        IDLE = "idle"
        STARTING = "starting"
        READING = "reading"

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, primary_key=True)
    starrer = models.ForeignKey(Starrer, models.SET_NULL, null=True, blank=True, related_name="accounts")
    proof = models.CharField(max_length=10, choices=Proof, default=Proof.SIGN_IN)
    sealed_tokens = models.TextField(blank=True, editable=False)
    stage = models.CharField(max_length=10, choices=Stage, default=Stage.IDLE)
    due_at = models.DateTimeField(null=True, blank=True, help_text="When a sync is next started or taken up again.")
    synced_at = models.DateTimeField(null=True, blank=True)
    checked_at = models.DateTimeField(null=True, blank=True, help_text="When GitHub was asked if the stars are public.")
    problem = models.TextField(blank=True, help_text="Why the sync is held up.")

    def __str__(self) -> str:
        return str(self.starrer or self.user)

    @property
    def own_starrer(self) -> Starrer | None:
        """None for a login that was only typed, since that may be somebody else's."""
        return None if self.proof == Account.Proof.NONE else self.starrer

    @property
    def must_sign_in_again(self) -> bool:
        """Without their token, a sync can read only what is public."""
        lapsed = self.proof == Account.Proof.SIGN_IN and not self.sealed_tokens
        return lapsed and self.starrer is not None and self.starrer.private
