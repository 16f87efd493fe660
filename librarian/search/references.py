"""The conditions that name repos, or point at cards: "like fzf", "instead of the second", "A vs B"."""

import re

from catalog.languages import LANGUAGE
from librarian.search.conditions import END, Changes, Context, Match, Rules
from librarian.search.forms import BadQuery
from librarian.search.quantities import NUMBERS
from librarian.search.query import MAX_ANCHORS, NAME
from librarian.search.wording import ALONE, SOFTWARE, STOP, THINGS

RULES = Rules()
ORDINALS = ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"]

CARD = (
    rf"(?:(?:the )?(?:{'|'.join(ORDINALS)}|last|top|\d\d?(?:st|nd|rd|th))(?: one| result| card)?|(?:#|number )?\d\d?)"
)
_WORD = rf"(?!{STOP}){NAME}(?![\w:/+-])"
_LATER_WORD = rf" (?!(?:{THINGS}|{SOFTWARE}|active|archived|similar|compare){END}|\d+k|-){_WORD}"
REPO = rf"(?>{CARD}{ALONE}|{_WORD}(?:{_LATER_WORD}){{0,2}})"  # "Google Photos" is read as google-photos.
REPOS = rf"{REPO}(?:(?:, {REPO})*,? (?:and|or) {REPO}{ALONE})*"
OTHER = "(?:drop-in )?(?:alternatives?|replacements?|substitutes?|successors?|equivalents?|competitors?)"
# Before "alternative" or "replacement", these are no names.
NO_NAME = (
    f"(?:{LANGUAGE}|source|open-source|oss|foss|free|good|best|better|faster|modern|lightweight|simpler?|self-hosted"
    f"|hosted|any|other|drop-in|text|string|word|face|background|module|cache|page|font|sky|{THINGS}){END}"
)
VENDOR = "(?:google|microsoft|ms|adobe|apple|amazon|aws|github|vs|visual studio|docker)"
WHERE = f"(?:windows|linux|mac|macos|android|ios|teams|the|{LANGUAGE}){END}"
DATA = re.compile(r"\b(?:two|files|folders|directories|images|strings|texts?|prices|documents|pdfs|merge|sync)\b", re.I)


@RULES.add(
    rf"{REPO}(?: (?:vs\.?(?! code)|versus) {REPO})+",
    rf"(?:which is better|should i use)[,:]? {REPO}(?:, {REPO})*,? or {REPO}",
)
def _versus(match: Match, context: Context) -> Changes:
    return {
        "compare": _names(re.sub("^(?:compare|which is better|should i use)[,:]? ", "", match[0], flags=re.I), context)
    }


@RULES.add(
    rf"(?:compare|comparison of|(?:what(?:'s| is) )?(?:the )?differences? between)"
    rf" ({REPO}(?:(?:,? (?:and|with|to|against|vs\.?) |, ){REPO})+)",
    rf"how does ({REPO} compare (?:to|with) {REPO})",
)
def _compare(match: Match, context: Context) -> Changes | None:
    return None if DATA.search(match[1]) else {"compare": _names(match[1], context)}


@RULES.add(rf"compare (?:them|these|those|all|the (?:first|top) ([2-5]|two|three|four|five)){ALONE}")
def _compare_cards(match: Match, context: Context) -> Changes | None:
    number = int(NUMBERS.get(match[1].lower(), match[1])) if match[1] else MAX_ANCHORS
    return {"compare": list(map(str, context.shown[:number]))} if context.shown else None


@RULES.add(
    rf"(?!{NO_NAME})((?:{VENDOR} )?{_WORD}) {OTHER}(?! (?:to|of) | for (?!{WHERE}))",
    rf"^({REPO}) (?:is|was|has been) (?:now )?(?:dead|deprecated|archived|abandoned|(?:un|no longer )maintained)"
    rf"(?:[,.;] (?:so )?(?:what (?:now|else|next|(?:can|should|do) i use(?: instead)?)|(?:any )?{OTHER})|(?=[,.;]))",
    rf"{OTHER} (?:to|for|of) (?:the )?({REPO})(?: {SOFTWARE})?",
    rf"(?:(?:what )?(?:(?:can|should|do|could) (?:i|we|you|people) |to )?use )?(?:instead|in place) of ({REPO})",
    rf"(?:what (?:replace[sd]|succeeded)|(?:migrat|mov|switch)(?:e|ing)? (?:away from|off)) ({REPO})",
    rf"(?:(?:^|(?<=something )|(?<=anything ))(?:to )?replace) (?!{NO_NAME})({_WORD})(?: with)?(?=$|[,.?])",
)
def _instead(match: Match, context: Context) -> Changes:
    return {"alternative_to": _names(match[1], context)[0]}


@RULES.add(rf"(?:(un|less )|more )?(?:like|similar to|such as) ({REPOS})", rf"(different from) ({REPOS})")
def _like(match: Match, context: Context) -> Changes:
    return {"unlike" if match[1] else "like": _names(match[2], context)}


@RULES.add(rf"(?:the|#|number )(?:(?<=the) )?{CARD}(?:{ALONE}| looks good)")
def _a_card(match: Match, context: Context) -> Changes | None:
    """As in "not the second"."""
    return {"like": [_card(match[0].lower(), context)]} if context.shown else None


def _names(listed: str, context: Context) -> list[str]:
    on_cards = {repo.full_name.partition("/")[2].lower(): repo.full_name for repo in reversed(context.shown)}
    names = re.split(r",? (?:and|or|with|to|against|vs\.?(?! code)|versus|compare (?:to|with)) |, ", listed, flags=re.I)
    return [
        _card(name.lower(), context)
        if re.fullmatch(CARD, name, re.IGNORECASE) and name.lower() != "top"
        else on_cards.get(name.lower(), name.replace(" ", "-").removesuffix(".git"))
        for name in names
    ]


def _card(words: str, context: Context) -> str:
    places = {ordinal: place for place, ordinal in enumerate(ORDINALS, 1)} | {"top": 1, "last": len(context.shown)}
    place = next((places[word] for word in words.split() if word in places), None)
    if place is None:
        place = int(re.sub(r"\D", "", words))
    if not 1 <= place <= len(context.shown):
        raise BadQuery("There is no card at that place. Name the repo instead, as in “like fzf”.")
    return context.shown[place - 1].full_name
