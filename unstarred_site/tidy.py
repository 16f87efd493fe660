from datetime import timedelta

from django.core.management import call_command
from django.utils import timezone
from django_q.models import Failure

KEEP_FAILURES = 250
KEEP_FAILURES_FOR = timedelta(days=14)


def tidy() -> None:
    """django-q bounds its successes by itself, and the cache its entries."""
    call_command("clearsessions")
    recent = Failure.objects.filter(stopped__gt=timezone.now() - KEEP_FAILURES_FOR).order_by("-stopped")
    Failure.objects.exclude(pk__in=recent[:KEEP_FAILURES].values("pk")).delete()
