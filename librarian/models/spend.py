from django.conf import settings
from django.db import models
from django.utils import timezone


class Role(models.TextChoices):
    FINGERPRINT = "fingerprint"
    DOSSIER = "dossier"
    LIBRARIAN = "librarian"


class Spend(models.Model):
    """One paid call or batch. Until it is settled, its cost is the most that it could come to."""

    day = models.DateField(default=timezone.localdate, db_index=True)
    role = models.CharField(max_length=20, choices=Role)
    model = models.CharField(max_length=200)
    # The row outlives its account without a name, or deleting the account would refill the day's budget.
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="spend")
    payer = models.CharField(max_length=64, blank=True, help_text="For the day: a hash that a new account shares.")
    settled = models.BooleanField(default=False)
    cost = models.DecimalField(max_digits=14, decimal_places=8, help_text="In US dollars.")
    input_tokens = models.BigIntegerField(default=0)
    output_tokens = models.BigIntegerField(default=0)
    cache_read_tokens = models.BigIntegerField(default=0)
    cache_write_tokens = models.BigIntegerField(default=0)

    class Meta:
        verbose_name_plural = "spend"

    def __str__(self) -> str:
        return f"${self.cost:.4f} for the {self.role} on {self.day}"
