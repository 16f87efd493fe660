from uuid import uuid4

from django.db import models
from django.db.models import Q

SNAPSHOT_FORMAT = 3  # Raise it with any change to what a snapshot holds. One of another format is made again.


class StoredFile(models.Model):
    file = models.FileField()
    checksum = models.CharField(max_length=64, help_text="The file's SHA-256.")

    class Meta:
        abstract = True


class VersionQuerySet(models.QuerySet["ModelVersion"]):
    def served(self) -> "ModelVersion | None":
        return self.filter(status=ModelVersion.Status.SERVED).first()


class ModelVersion(StoredFile):
    """Learned weights, with how they were made and how they did."""

    class Status(models.TextChoices):
        SERVED = "served"
        KEPT = "kept"
        RETIRED = "retired"

    created_at = models.DateTimeField(auto_now_add=True)
    sample = models.BooleanField(default=False, help_text="Trained on the sample's simulated people.")
    status = models.CharField(max_length=10, choices=Status, default=Status.KEPT)
    pinned = models.BooleanField(default=False, help_text="The operator went back to it, so training leaves it served.")
    note = models.TextField(blank=True)
    config = models.JSONField(default=dict)
    metrics = models.JSONField(default=dict)

    objects = VersionQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["status"], condition=Q(status="served"), name="one_served")]

    def __str__(self) -> str:
        return f"Version {self.pk}"


class SnapshotQuerySet(models.QuerySet["Snapshot"]):
    def outdated(self) -> bool:
        """Whether the served version has only snapshots that another release made."""
        formats = set(self.filter(version__status=ModelVersion.Status.SERVED).values_list("format", flat=True))
        return bool(formats) and SNAPSHOT_FORMAT not in formats

    def current(self) -> "Snapshot | None":
        served = self.filter(version__status=ModelVersion.Status.SERVED, format=SNAPSHOT_FORMAT)
        return served.select_related("version").defer("version__metrics").order_by("pk").last()


class Snapshot(StoredFile):
    """The corpus as one version sees it. Its repo vectors have a table to themselves, so no two versions' ever mix."""

    version = models.ForeignKey(ModelVersion, models.CASCADE, related_name="snapshots")
    key = models.UUIDField(default=uuid4, unique=True)
    created_at = models.DateTimeField(auto_now_add=True)
    digest = models.CharField(max_length=64, help_text="Of what it was made from, to tell when nothing has changed.")
    format = models.SmallIntegerField(default=1)
    now = models.DateField(null=True, help_text="The corpus's last active day; empty if it has no dates.")
    people = models.IntegerField()
    repos = models.IntegerField()
    stars = models.IntegerField()
    doubtful = models.IntegerField(
        default=0, help_text="Repos that nothing vouches for, and copies of well-known ones."
    )
    has_text = models.BooleanField()

    objects = SnapshotQuerySet.as_manager()

    def __str__(self) -> str:
        return f"Snapshot {self.pk} of version {self.version_id}"

    @property
    def vector_table(self) -> str:
        return f"recommender_vectors_{self.key.hex}"
