from datetime import timedelta

from django.db.models import Q
from django.utils import timezone

from catalog.github.store import prune_repos
from catalog.models import CrawlTask, Quota, StarList, Starrer

KEEP_LOOKUPS = timedelta(days=7)
KEEP_UNUSED = timedelta(days=7)


def tidy() -> None:
    now = timezone.now()
    old = Q(star_list__read_at=None) | Q(star_list__read_at__lt=now - KEEP_LOOKUPS)
    looked_up = old & Q(star_list__maintainer=StarList.Maintainer.LOOKUP, enrolled=False)
    abandoned = Q(star_list__maintainer=StarList.Maintainer.ACCOUNT)
    unclaimed = Starrer.objects.filter(accounts=None).exclude(source=Starrer.Source.SAMPLE)
    unclaimed.filter(looked_up | abandoned).delete()
    prune_repos()
    Quota.objects.filter(resets_at__lt=now - KEEP_UNUSED).delete()
    # Planned again if still wanted.
    CrawlTask.objects.filter(leased_until__lt=now - KEEP_UNUSED, due_at__lt=now).delete()
