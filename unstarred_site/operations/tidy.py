from datetime import timedelta

from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.utils import timezone
from django_q.models import Failure

from unstarred_site.operations import erasure

KEEP_FAILURES = 250
KEEP_FAILURES_FOR = timedelta(days=14)


def tidy() -> None:
    """django-q bounds its successes by itself."""
    call_command("clearsessions")
    recent = Failure.objects.filter(stopped__gt=timezone.now() - KEEP_FAILURES_FOR).order_by("-stopped")
    Failure.objects.exclude(pk__in=recent[:KEEP_FAILURES].values("pk")).delete()
    with connection.cursor() as cursor:  # The cache keeps what has expired until it is full.
        cursor.execute(f"DELETE FROM {settings.CACHE_TABLE} WHERE expires < now()")
    erasure.erase_from_home()
    erasure.erase_from_database()
