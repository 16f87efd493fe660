from django.utils import timezone

from recommender import feeds, impressions, reports, snapshots, storage
from recommender.models import FeedEntry, Impression, Report


def tidy() -> None:
    now = timezone.now()
    Impression.objects.filter(shown_at__lt=now - impressions.MEMORY).delete()
    FeedEntry.objects.filter(created_at__lt=now - feeds.MEMORY).delete()
    Report.objects.filter(closed=True, created_at__lt=now - reports.MEMORY).delete()
    snapshots.prune()
    storage.delete_abandoned()
