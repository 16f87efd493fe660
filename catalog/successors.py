"""What a repo's description says about its own end."""

import re

from django.db.models import Q

# "Deprecated" counts at the start of a description or of a sentence, or in brackets: elsewhere it may be the subject.
RETIRED = (
    r"(?:^\W*|[\[(] ?|[.!:|] +|\b(?:is|now|been) )(?:deprecated|unmaintained|obsolete|discontinued|abandoned)\b"
    r"|no longer (?:actively |being )?(?:maintained|developed|supported)|not (?:actively )?maintained"
    r"|(?:^\W*|\b(?:has|have|project|repo|repository|development) )moved to|superseded by|replaced by|停止维护|不再维护"
)
SUCCESSOR = (
    r"(?:go to|moved to|(?:superseded|replaced) by|in favou?r of|continues? at|deprecated\W+(?:please )?(?:use|see))"
    r"\W+(?:https?://)?(?:www\.)?(?:github\.com/)?([a-z0-9-]+/[\w.-]*\w)"
)


def is_retired(description: str) -> bool:
    return bool(re.search(RETIRED, description, re.IGNORECASE) or successor_name(description))


def successor_name(description: str) -> str | None:
    found = re.search(SUCCESSOR, description, re.IGNORECASE)
    return found[1] if found else None


def candidates() -> Q:
    """A quick first test in the database, which every retired repo passes."""
    words = (
        "deprecat|maintain|obsolete|discontinu|abandon|no longer|moved to|supersed|replaced|go to|favo|continue|维护"
    )
    return Q(description__iregex=words)
