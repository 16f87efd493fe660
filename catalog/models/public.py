"""Public data about all of GitHub. The database doesn't check these keys, which would double an import's time."""

from django.db import models
from django.db.models import Exists, OuterRef

from catalog.models.repos import Repo


class GraphNode(models.Model):
    """A repo of the co-star graph. Several nodes share a repo once their names turn out to be one repo's."""

    number = models.IntegerField(primary_key=True, help_text="From 0, with no gaps.")
    repo = models.ForeignKey(Repo, models.CASCADE, related_name="graph_nodes", db_constraint=False)
    cluster = models.IntegerField()
    degree = models.IntegerField(help_text="Its distinct neighbours, in either direction.")
    neighbours = models.BinaryField(help_text="Where its edges lead: big-endian int32 numbers, most similar first.")

    def __str__(self) -> str:
        return f"Node {self.number}"


class TrendingEntry(models.Model):
    """One place in one of GitHub's daily trending lists."""

    pk = models.CompositePrimaryKey("day", "language", "rank")
    day = models.DateField()
    language = models.CharField(max_length=100, blank=True, help_text="As the lists spell it. Empty for all.")
    rank = models.SmallIntegerField(help_text="From 1.")
    repo = models.ForeignKey(Repo, models.CASCADE, related_name="trending", db_constraint=False)

    class Meta:
        verbose_name_plural = "trending entries"

    def __str__(self) -> str:
        return f"{self.day} {self.language} {self.rank}"


class PublicSource(models.Model):
    """How the last attempt to get the graph or the lists went."""

    class Name(models.TextChoices):
        GRAPH = "graph", "co-star graph"
        TRENDING = "trending", "trending lists"

    name = models.CharField(max_length=10, choices=Name, primary_key=True)
    digest = models.CharField(max_length=64, blank=True, help_text="Of the files that the stored graph came from.")
    checked_at = models.DateTimeField(null=True)
    failures = models.IntegerField(default=0, help_text="In a row. Each doubles the wait for the next attempt.")
    error = models.TextField(blank=True)

    def __str__(self) -> str:
        return self.name


def in_public_data() -> models.Q:
    """A filter for the repos that the graph or the lists name."""
    nodes, entries = (model.objects.filter(repo=OuterRef("pk")) for model in (GraphNode, TrendingEntry))
    return models.Q(Exists(nodes)) | models.Q(Exists(entries))
