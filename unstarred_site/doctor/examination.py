from collections.abc import Iterator

from django.conf import settings
from django.core.cache import cache
from django.utils import timezone
from django.utils.crypto import salted_hmac

from unstarred_site.doctor import claude, github, public, storage
from unstarred_site.doctor.findings import Finding

KEPT_SECONDS = 24 * 3600
CHECKED_SETTINGS = ("GITHUB_", "ANTHROPIC_", "CLAUDE_", "GRAPH_", "TRENDING_", "STORAGES", "Q_CLUSTER")


def examine() -> Iterator[Finding]:
    """Each as soon as it is known. They are then kept for the admin's checklist."""
    found = []
    for part in (storage, github, public, claude):
        for finding in part.findings():
            found.append(finding)
            yield finding
    cache.set(_key(), {"findings": found, "checked_at": timezone.now()}, KEPT_SECONDS)


def latest() -> dict[str, object] | None:
    """The findings and their time, unless they are a day old or the settings have changed since."""
    return cache.get(_key())


def _key() -> str:
    values = [getattr(settings, name) for name in sorted(dir(settings)) if name.startswith(CHECKED_SETTINGS)]
    return f"doctor:{salted_hmac('doctor', repr(values)).hexdigest()}"
