"""Names for groups of repos, from the topics and words that set each group apart from the others."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from math import log

from catalog.models import Repo
from catalog.text.encoder import repo_text

TERMS_PER_NAME = 2
SECOND = 0.5  # Of the best term's score, for another to stand beside it.
TOPIC_WEIGHT = 3  # A word that somebody uses as a topic names a subject. Most other words don't.
LANGUAGE_NICKNAMES = {"cpp", "csharp", "golang", "js", "python3"}
FILLER = frozenset(
    """about all also and any app application are awesome awesome-list based best better build building built can
    code collection com create easy easily etc fast for framework free from full get github hacktoberfest has
    high how http https implementation into its just library lightweight like list made make making modern more
    most new not official one open open-source org other our over own package powered powerful project repo
    repository run set simple small source support that the their this tool tools use used using via way web
    what which will with without work written www you your""".split()  # noqa: SIM905
)


def name_groups(groups: Sequence[Sequence[Repo]]) -> list[str]:
    """No two are alike. A group with nothing to say for itself is named after its first repo."""
    repos = [repo for group in groups for repo in group]
    topics = {topic for repo in repos for topic in repo.topics}
    # Languages are on nearly every repo, and would crowd the subjects out of every name.
    taken = {repo.language.lower() for repo in repos} | LANGUAGE_NICKNAMES
    counts = [Counter(term for repo in group for term in _terms(repo, topics)) for group in groups]
    overall = Counter(term for count in counts for term in count.elements())
    names: list[str] = []
    for group, count in zip(groups, counts, strict=True):
        scores = {}
        for term, times in count.items():
            inside, outside = times / len(group), (overall[term] - times + 1) / (len(repos) - len(group) + 2)
            if times > 1 and inside > outside and term not in taken:
                scores[term] = inside * log(inside / outside) * (TOPIC_WEIGHT if term in topics else 1)
        chosen = _main_language(group)
        for term in sorted(scores, key=lambda term: (-scores[term], term)):
            telling = term in topics or not topics or not chosen  # A stray word spoils a name that is good already.
            telling &= scores[term] >= SECOND * max(scores.values()) or chosen == _main_language(group)
            if telling and len(chosen) < TERMS_PER_NAME and not any(_akin(term, each) for each in chosen):
                chosen.append(term)
        taken.update(chosen)
        name = " · ".join(chosen)
        names.append(name if name and name not in names else f"like {group[0].full_name}")
    return names


def _main_language(group: Sequence[Repo]) -> list[str]:
    ((language, times),) = Counter(repo.language.lower() for repo in group).most_common(1)
    return [language] if language and times > len(group) / 2 else []


def _terms(repo: Repo, topics: set[str]) -> set[str]:
    text = repo.description or repo_text(repo.full_name)
    words = re.findall(r"[a-z][a-z0-9]+(?:-[a-z0-9]+)*", text.lower())
    pairs = topics.intersection(map("-".join, pairwise(words)))  # "machine learning"
    paired = {word for pair in pairs for word in pair.split("-")}
    singles = {word for word in words if word not in paired and (len(word) > 2 or word in ("ai", "ui"))}
    return {*repo.topics, *pairs, *singles} - FILLER


def _akin(one: str, other: str) -> bool:
    """Whether the second would add nothing to a name: "agent" beside "ai-agents"."""
    return any(a.startswith(b) or b.startswith(a) for a in one.split("-") for b in other.split("-"))
