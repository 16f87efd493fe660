from datetime import UTC, datetime, timedelta

import pytest

from catalog.models import Repo, Star, Starrer
from recommender.picks import Visitor


@pytest.fixture
def starring(db):
    """Makes a visitor from rows of (language, stars on GitHub, days after 1 January 2024 or None)."""

    def make(rows, *, exact=True, login="somebody"):
        starrer = Starrer.objects.create(source="imported", login=login)
        repos = Repo.objects.bulk_create(
            Repo(full_name=f"{login}-{number}/repo", language=language, stargazers_count=stars)
            for number, (language, stars, _) in enumerate(rows)
        )
        dates = [None if day is None else datetime(2024, 1, 1, tzinfo=UTC) + timedelta(day) for *_, day in rows]
        Star.objects.bulk_create(
            Star(starrer=starrer, repo=repo, starred_at=date, exact=exact and date is not None)
            for repo, date in zip(repos, dates, strict=True)
        )
        return Visitor(starrer)

    return make


@pytest.fixture
def rounded_person(somebody):
    """A person with something for every chart: a year of exact dates, known counts and a repo of their own."""
    for number, star in enumerate(somebody.starrer.stars.order_by("repo__language", "repo")):
        somebody.starrer.stars.filter(repo=star.repo_id).update(
            starred_at=datetime(2024, 1, 1, tzinfo=UTC) + timedelta(15 * number), exact=True
        )
        Repo.objects.filter(pk=star.repo_id).update(stargazers_count=50 * number**2)
    Repo.objects.create(full_name="Test-Reader/toy", language="Zig", description="A toy")
    return somebody
