from django.utils import timezone

from recommender.feedback import feeds, impressions, reports
from recommender.models import FeedEntry, Impression, Report
from recommender.versions import registry, storage


def tidy() -> None:
    now = timezone.now()
    Impression.objects.filter(shown_at__lt=now - impressions.MEMORY).delete()
    FeedEntry.objects.filter(created_at__lt=now - feeds.MEMORY).delete()
    Report.objects.filter(closed=True, created_at__lt=now - reports.MEMORY).delete()
    registry.keep_only_served()
    storage.delete_abandoned()
