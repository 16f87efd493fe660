from collections.abc import Iterable

from django.core.validators import RegexValidator
from django.db import models


class BlockedOwner(models.Model):
    """None of their repos is shown, not even one that arrives later."""

    name = models.CharField(
        max_length=200, unique=True, validators=[RegexValidator(r"^[^/@\s]+$", "Give a bare login.")]
    )
    note = models.CharField(max_length=500, blank=True)

    def __str__(self) -> str:
        return self.name

    @staticmethod
    def block(names: Iterable[str]) -> int:
        owners = [BlockedOwner(name=name) for name in set(map(str.lower, names))]
        return len(BlockedOwner.objects.bulk_create(owners, ignore_conflicts=True))

    def clean(self) -> None:
        self.name = self.name.lower()
