from django.db import models


class Job(models.Model):
    """The latest run of a long command."""

    class State(models.TextChoices):
        IDLE = "idle", "never run"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        INTERRUPTED = "interrupted"

    name = models.CharField(max_length=100, primary_key=True)
    state = models.CharField(max_length=12, choices=State, default=State.IDLE)
    step = models.TextField(blank=True)
    done = models.BigIntegerField(default=0)
    total = models.BigIntegerField(default=0)
    started_at = models.DateTimeField(null=True)
    heartbeat = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)
    error = models.TextField("last error", blank=True)

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name


class JobRequest(models.Model):
    """A command that the slow workers owe us. It stays until the command has ended, so that a crash can't lose it."""

    line = models.JSONField(unique=True)
    queued_at = models.DateTimeField(auto_now_add=True)
    attempts = models.PositiveSmallIntegerField(default=0)

    def __str__(self) -> str:
        return " ".join(self.line)

    @property
    def command(self) -> str:
        return self.line[0]
