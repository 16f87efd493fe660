from datetime import timedelta

from django.utils import timezone

from unstarred_site.api.models import Usage


def tidy() -> None:
    Usage.objects.filter(minute__lt=timezone.now() - timedelta(minutes=2)).delete()
