"""The facts in plain sentences: the portrait without Claude, and what the librarian is told."""

from collections.abc import Iterable, Iterator
from datetime import date

from django.contrib.auth.models import AnonymousUser, User
from django.template.defaultfilters import pluralize
from django.utils.text import get_text_list

from librarian.dossier.facts import Facts, Subject, facts_of
from recommender.feedback.visitors import visitor_of
from recommender.picks import MAX_INTEREST_STARS

LEANINGS = {
    "mainstream": "You keep to the main road",
    "mixed": "You mix the famous with the little known",
    "obscure": "You go off the beaten track",
}


def plain_portrait(facts: Facts) -> str:
    paragraphs = (" ".join(part(facts)) for part in (_subjects, _habits, _changes))
    return "\n\n".join(filter(None, paragraphs))


def grounding(user: User | AnonymousUser) -> str:
    """Empty without public stars. It names no repo, since the librarian may name only what its tools return."""
    visitor = visitor_of(user)
    if visitor.starrer and visitor.starrer.private:
        return ""
    facts = facts_of(visitor)
    shifts = facts.drift.shifts if facts.drift else ()
    lines = {
        "Interests": [f"{each.name} ({each.share:.0%})" for each in facts.interests],
        "Languages": [f"{each.name} ({each.share:.0%})" for each in facts.languages[:4]],
        "Lately more": [shift.name for shift in shifts if shift.after > shift.before],
        "Lately less": [shift.name for shift in shifts if shift.after < shift.before],
        "Leaning": [facts.popularity.leaning] if facts.popularity else [],
        "Builds in": [each.language for each in facts.own_repos.languages if each.built] if facts.own_repos else [],
    }
    # An interest without words of its own is named after a repo.
    told = {title: ", ".join(item for item in items if "/" not in item) for title, items in lines.items()}
    return " ".join(f"{title}: {items}." for title, items in told.items() if items)


def _subjects(facts: Facts) -> Iterator[str]:
    if not facts.interests:
        yield f"You have {facts.stars:,} star{pluralize(facts.stars)}, which can’t be sorted into interests yet."
        return
    first, *others = facts.interests
    stars = f"latest {MAX_INTEREST_STARS:,} stars" if facts.stars > MAX_INTEREST_STARS else "stars"
    yield f"{first.share:.0%} of your {stars} gather around {_named(first)}{_such_as(first, 2)}."
    if others:
        yield f"Next comes {_named(others[0])}{_such_as(others[0], 1)}."
    if others[1:]:
        yield f"You also make room for {_listed(map(_named, others[1:3]))}."


def _habits(facts: Facts) -> Iterator[str]:
    if facts.language_count == 1:
        yield f"{facts.languages[0].name} is the only language among them."
    elif facts.languages:
        first, second = facts.languages[:2]
        after = "level with" if first.count == second.count else "ahead of"
        yield f"Of {facts.language_count} languages, {first.name} has {first.share:.0%}, {after} {second.name}."
    if popularity := facts.popularity:
        if popularity.measure == "github":
            leaning = LEANINGS[popularity.leaning]
            median = f"{popularity.median:,} star{pluralize(popularity.median)}"
            yield f"{leaning}: the median repo on your list has {median} on GitHub."
        else:
            alone = popularity.bands[0]
            yield (
                f"{LEANINGS[popularity.leaning]}: {alone.share:.0%} of your stars are on repos that nobody else here "
                f"has starred, against {alone.usual:.0%} of everybody’s."
            )
    if facts.owners:
        yield f"You keep coming back to {facts.owners[0].name}, with {facts.owners[0].count} of their repos starred."


def _changes(facts: Facts) -> Iterator[str]:
    if facts.drift and facts.drift.shifts:
        moves = (
            f"{f'“{shift.name}”' if shift.kind == 'interest' else shift.name} has "
            f"{'grown' if shift.after > shift.before else 'shrunk'} from {shift.before:.0%} to {shift.after:.0%}"
            for shift in facts.drift.shifts[:2]
        )
        stars = "what you have starred" if facts.drift.stars == facts.stars else "your dated stars"
        yield f"In {stars} since {date.fromisoformat(facts.drift.middle):%B %Y}, {_listed(moves)}."
    if facts.own_repos and facts.own_repos.languages:
        built = facts.own_repos.languages[0]
        admired = max(facts.own_repos.languages, key=lambda each: each.starred)
        if built == admired:
            yield f"You build in what you admire: {built.language}."
        else:
            yield f"You admire {admired.language}, but build most in {built.language}."


def _named(subject: Subject) -> str:
    return f"“{subject.name}”"


def _such_as(subject: Subject, count: int) -> str:
    return f", such as {_listed(subject.examples[:count])}" if subject.examples else ""


def _listed(items: Iterable[str]) -> str:
    return str(get_text_list(list(items), "and"))
