"""When there is enough data for a first real model, and when it is time for another."""

from dataclasses import dataclass
from datetime import timedelta

from django.db.models import Exists, OuterRef
from django.utils import timezone

from catalog.models import GraphNode, Star, Starrer
from catalog.text import encoder
from recommender.models import ModelVersion

RETRAIN_AFTER = timedelta(days=7)
RETRAIN_GROWTH = 1.5


@dataclass(frozen=True)
class Readiness:
    people: int
    stars: int
    people_needed: int = 50
    stars_needed: int = 10_000

    @property
    def ready(self) -> bool:
        return self.people >= self.people_needed and self.stars >= self.stars_needed


def readiness() -> Readiness:
    people = Starrer.objects.real_corpus()
    return Readiness(
        people.filter(Exists(Star.objects.filter(starrer=OuterRef("pk")))).count(),
        Star.objects.filter(starrer__in=people).count(),
    )


def training_is_due(text_available: bool) -> bool:
    state = readiness()
    latest = ModelVersion.objects.filter(sample=False).order_by("pk").last()
    if not state.ready or not latest:
        return state.ready
    stars_then = latest.config["stars"]
    aged = timezone.now() - latest.created_at > RETRAIN_AFTER and state.stars != stars_then
    aged |= GraphNode.objects.exists() and not latest.config.get("graph")
    return (
        aged
        or state.stars >= stars_then * RETRAIN_GROWTH
        or (text_available and latest.config["encoder"] != encoder.NAME)
    )
