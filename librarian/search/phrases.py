"""The phrases that the parser knows. They are tried in this order, and each says what it changes in a query."""

import re
from collections.abc import Callable, Sequence
from datetime import timedelta
from statistics import median_low
from typing import Any

from django.utils import timezone

from catalog.models import Repo
from catalog.vocabulary import CATEGORIES, MATURITIES
from librarian.search.forms import BadQuery
from librarian.search.languages import LANGUAGES, PLATFORMS
from librarian.search.query import NAME

Changes = dict[str, Any]
Match = re.Match[str]
Shown = Sequence[Repo]
Rule = Callable[[Match, Shown], Changes]

RULES: list[tuple[re.Pattern[str], Rule]] = []
ORDINALS = ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"]
DAYS = {"day": 1, "week": 7, "month": 30, "year": 365}
KINDS = {"libraries": "library"} | {word: kind for kind in CATEGORIES for word in (f"{kind}s", kind)}
MIDDLING = 1_000  # Stars, where there are no cards to be smaller or larger than.

LANGUAGE = f"({'|'.join(map(re.escape, sorted(LANGUAGES, key=len, reverse=True)))})"
COUNT = r"(\d{1,3}(?:,\d{3}){1,2}|\d{1,7}(?:\.\d{1,3})?k?)"
STARS = r"(?: ?(?:stars?|★)|(?<=k)(?= ?(?:$|[,.;])))"  # Without the word, "under 2k" has to end its clause.
# What may follow a word that could also begin a subject, as "active" does in "active directory".
ALONE = r"(?= ?(?:$|[,.;!?])| (?:ones|repos|projects|and|or|but|in|with|please|instead|only|not)\b)"
ACTIVE = "(?:active|updated|pushed|maintained)"
LIKE = "(?:(un|not |less |nothing )|more )?(?:like|similar to) "
PLACE = rf"(?:the )?\b({'|'.join(ORDINALS)}|last|\d\d?(?:st|nd|rd|th))\b(?: one| result)?|(?:#|number )(\d\d?)"
REPO = rf"(?!(?:an?|the|to|my|this|that|these|those|it|some|in|not|no|only|for|with)(?![\w/-])){NAME}"


def phrase(*patterns: str) -> Callable[[Rule], Rule]:
    def register(rule: Rule) -> Rule:
        RULES.extend((re.compile(rf"(?<![\w/.-])(?:{each})(?![\w+#/-]|\.\w)", re.I | re.A), rule) for each in patterns)
        return rule

    return register


def fixed(pattern: str, **changes: Any) -> None:
    phrase(pattern)(lambda match, shown: changes)


fixed("(?:in )?any language", language="")
fixed("(?:of )?any (?:size|number of stars)", min_stars=None, max_stars=None)
fixed("(?:not |no |non-|un|without |isn['’]t |aren['’]t |exclude )archived", archived=False)
fixed(f"archived{ALONE}", archived=True)
fixed("(?:ignore|ignoring|without|regardless of) my taste", taste=0)
fixed("for me|(?:to|for|suits?|match(?:es)?|fits?) my taste|(?:what['’]?s |what is )?(?:on |from )?my shelf", taste=1)


@phrase(r"(topic|category|maturity):([\w-]+)", r"(tagged|with the topic) ([\w-]+)")
def _labelled(match: Match, shown: Shown) -> Changes:
    field = match[1].lower()
    return {field if field in ("category", "maturity") else "topic": match[2].lower()}


@phrase(f"(?:between |from )?{COUNT}(?: and | to | ?[-–] ?){COUNT}{STARS}")
def _between(match: Match, shown: Shown) -> Changes:
    return {"min_stars": _count(match[1]), "max_stars": _count(match[2])}


@phrase(f"(?:under |below |(?:less|fewer|no more) than |at most |up to |<=? ?){COUNT}{STARS}")
def _at_most(match: Match, shown: Shown) -> Changes:
    return {"max_stars": _count(match[1])}


@phrase(f"(?:over |above |more than |at least |>=? ?){COUNT}{STARS}", rf"{COUNT}\+ stars")
def _at_least(match: Match, shown: Shown) -> Changes:
    return {"min_stars": _count(match[1])}


@phrase(f"(?:(smaller|less popular|more obscure|less(?:er)?[- ]known)|bigger|larger|more popular|better known){ALONE}")
def _than_those_shown(match: Match, shown: Shown) -> Changes:
    middle = median_low([repo.stargazers_count for repo in shown if repo.stargazers_count is not None] or [MIDDLING])
    return {"max_stars": max(middle - 1, 1)} if match[1] else {"min_stars": middle + 1}


@phrase(rf"{ACTIVE} (?:since|in) (20\d\d)(-\d\d-\d\d)?")
def _since(match: Match, shown: Shown) -> Changes:
    return {"active_since": match[1] + (match[2] or "-01-01")}


@phrase(rf"{ACTIVE} (?:in|within) the (?:last|past) (\d{{1,3}} )?({'|'.join(DAYS)})s?")
def _within(match: Match, shown: Shown) -> Changes:
    return {"active_since": timezone.localdate() - timedelta(int(match[1] or 1) * DAYS[match[2].lower()])}


@phrase(f"(?:actively |still |well[- ]|recently ){ACTIVE}|(?<!not )maintained|active{ALONE}")
def _maintained(match: Match, shown: Shown) -> Changes:
    return {"active_since": timezone.localdate() - timedelta(DAYS["year"]), "archived": False}


@phrase(
    r"language:([\w+#-]+)",
    f"(?:written in|in(?! (?:{'|'.join(PLATFORMS)}))) {LANGUAGE}",
    f"(?:only in|only|just) {LANGUAGE}{ALONE}",
    f"{LANGUAGE} (?:only|ones|instead)",
)
def _language(match: Match, shown: Shown) -> Changes:
    return {"language": LANGUAGES.get(match[1].lower(), match[1])}


@phrase(f"(?:only|just) (?:({'|'.join(KINDS)})|({'|'.join(MATURITIES)})){ALONE}")
def _fingerprinted(match: Match, shown: Shown) -> Changes:
    return {"category": KINDS[match[1].lower()]} if match[1] else {"maturity": match[2].lower()}


@phrase(f"{LIKE}(?:{PLACE}){ALONE}")
def _like_a_card(match: Match, shown: Shown) -> Changes:
    word = (match[2] or match[3]).lower()
    places = {ordinal: place for place, ordinal in enumerate(ORDINALS, 1)} | {"last": len(shown)}
    place = places[word] if word in places else int(re.sub(r"\D", "", word))
    if not 1 <= place <= len(shown):
        raise BadQuery("There is no card at that place. Name the repo instead, as in “like fzf”.")
    return {"unlike" if match[1] else "like": shown[place - 1].full_name}


@phrase(f"{LIKE}({REPO}(?: (?:and|or) {REPO}{ALONE})*)")
def _like_a_name(match: Match, shown: Shown) -> Changes:
    on_cards = {repo.full_name.partition("/")[2].lower(): repo.full_name for repo in reversed(shown)}
    return {
        "unlike" if match[1] else "like": " ".join(on_cards.get(each.lower(), each) for each in match[2].split()[::2])
    }


def _count(text: str) -> int:
    return round(float(text.lower().replace(",", "").removesuffix("k")) * (1000 if text[-1] in "kK" else 1))
