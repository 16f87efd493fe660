"""What the catalogue can be filtered by, so that the site offers no filter that is sure to find nothing."""

from collections import Counter
from dataclasses import dataclass
from itertools import chain

from django.core.cache import cache
from django.db.models import Count

from catalog.models import Repo
from recommender.models import Snapshot
from recommender.serving.starting import interests_on_offer

MAX_LANGUAGES = 80
MAX_TOPICS = 60
TOPIC_SAMPLE = 5000


@dataclass(frozen=True)
class Facets:
    languages: list[str]
    topics: list[str]
    interests: list[str]
    unknown: list[str]  # Filters for which no repo has a value.


def facets() -> Facets:
    snapshot = Snapshot.objects.current()
    key = f"filters:{snapshot and snapshot.created_at.timestamp()}"
    if (found := cache.get(key)) is None:
        cache.set(key, found := _count(), 24 * 3600)
    return found


def _count() -> Facets:
    """Ties go by name, since the order of rows on disk would show that a private sync had touched them."""
    repos = Repo.objects.showable()
    by_language = repos.exclude(language="").values("language").annotate(repos=Count("*"))
    commonest = by_language.order_by("-repos", "language")[:MAX_LANGUAGES]
    languages = sorted((row["language"] for row in commonest), key=str.lower)
    tagged = repos.exclude(topics=[]).order_by("pk").values_list("topics", flat=True)[:TOPIC_SAMPLE]
    topics = sorted(topic for topic, _ in Counter(sorted(chain(*tagged))).most_common(MAX_TOPICS))
    known = {
        "language": languages,
        "topic": topics,
        "category": repos.filter(fingerprint__isnull=False).exists(),
        "size": repos.filter(stargazers_count__isnull=False).exists(),
        "active": repos.filter(pushed_at__isnull=False).exists(),
        "script": repos.exclude(description="").exists(),
    }
    return Facets(languages, topics, interests_on_offer(), [name for name, values in known.items() if not values])
