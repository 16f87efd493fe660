"""Brings in repos from GitHub's search for somebody whose interests the corpus hardly covers."""

from collections import Counter
from contextlib import suppress
from datetime import timedelta
from hashlib import sha256

from django.core.cache import cache
from django.db.models import F, Q
from django.utils import timezone

from catalog import jobs
from catalog.github.client import site_client
from catalog.github.errors import GitHubError
from catalog.github.store import store_repos
from catalog.models import Repo, Star
from catalog.text.encoder import EncoderUnavailable
from catalog.text.vectors import embed_missing

RECENT_STARS = 200
TOPICS, LANGUAGES = 3, 2  # Two searches each: GitHub allows ten a minute without a token.
ENOUGH = 500  # Repos that the person hasn't starred, for one interest.
NEW = timedelta(days=90)
CACHE_SECONDS = 24 * 3600
RESERVE = 0.5  # Without a token, the details of the repos on their shelf come from the same quota.


def search_for_gaps(starrer_id: int) -> None:
    """The model then ranks these by their content, like any other repo."""
    found: list[int] = []
    with suppress(GitHubError):  # The next sync or look-up carries on from here.
        for interest in _thin_interests(starrer_id):
            found += _search(interest)
            found += _search(f"{interest} created:>{timezone.now() - NEW:%Y-%m-%d}")
    if found:
        embed(found)
        jobs.start("refresh", again=True)


def embed(repo_ids: list[int], private: bool = False) -> None:
    """Let these repos count through their text at once. Without the encoder, a later refresh sees to it."""
    if private:
        repo_ids = list(Repo.objects.filter(pk__in=repo_ids, listed=False).values_list("pk", flat=True))
    if repo_ids:
        with suppress(EncoderUnavailable):
            embed_missing(repo_ids=repo_ids, download=False)


def _thin_interests(starrer_id: int) -> list[str]:
    """None for somebody private: the search would tell GitHub, and its results would tell everybody."""
    stars = Star.objects.filter(starrer=starrer_id, starrer__private=False)
    recent = stars.order_by(F("starred_at").desc(nulls_last=True)).values_list("repo__topics", "repo__language")
    rows = list(recent[:RECENT_STARS])
    topics = Counter(topic for topics, _ in rows for topic in topics).most_common(TOPICS)
    languages = Counter(language for _, language in rows if language).most_common(LANGUAGES)
    interests = {f"topic:{_term(topic)}": Q(topics__contains=[topic]) for topic, _ in topics}
    interests |= {f"language:{_term(language)}": Q(language=language) for language, _ in languages}
    unseen = Repo.objects.showable().filter(sample=False).exclude(pk__in=stars.values("repo"))
    return [query for query, matching in interests.items() if unseen.filter(matching)[:ENOUGH].count() < ENOUGH]


def _term(text: str) -> str:
    """One value in a search, whatever it holds."""
    return text if text.replace("-", "").isalnum() else '"{}"'.format(text.replace('"', "").replace("\\", ""))


def _search(query: str) -> list[int]:
    key = f"searched:{sha256(query.encode()).hexdigest()}"
    if cache.get(key):
        return []
    found = store_repos(site_client(RESERVE).search(query))
    cache.set(key, True, CACHE_SECONDS)
    return list(found.values())
