from hashlib import sha256
from typing import Any
from uuid import uuid4

from django.contrib.auth.models import User
from django.db import models
from django.db.models.signals import pre_delete
from django.dispatch import receiver

from accounts.people import account_of


class Deletion(models.Model):
    """A deleted account, in hashes, by which it is known again in a backup or a log."""

    id = models.UUIDField(primary_key=True, default=uuid4)
    username = models.CharField(max_length=64)
    github_id = models.CharField(max_length=64, blank=True)
    login = models.CharField(max_length=64, blank=True)
    deleted_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"Deletion on {self.deleted_at:%Y-%m-%d}"


def hashed(name: object) -> str:
    """Without the secret key, which a restore or the operator may change."""
    return sha256(f"deleted:{name}".lower().encode()).hexdigest()


@receiver(pre_delete, sender=User)
def record_deletion(instance: User, **_: Any) -> None:
    deletion = Deletion(username=hashed(instance.username))
    if (account := account_of(instance)) and (starrer := account.own_starrer):
        deletion.github_id, deletion.login = hashed(starrer.github_id), hashed(starrer.login)
    deletion.save()
