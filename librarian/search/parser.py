"""A sentence as a query, without Claude. In a conversation, it may change the query before it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from catalog.filters import entries
from catalog.languages import LANGUAGES
from catalog.models import Repo
from librarian.search import grammar
from librarian.search.conditions import BOUNDS, OPPOSITES, Changes
from librarian.search.forms import GITHUB, BadQuery, QueryForm, query_from
from librarian.search.query import MAX_ANCHORS, MAX_RESULTS, MAX_TEXT, Query
from librarian.search.wording import SOFTWARE, THINGS

EXAMPLES = (
    "terminal file manager in Go or Rust",
    "like fzf, not archived",
    "sqlite gui",
    "alternatives to ripgrep",
    "static site generator not in JavaScript",
    "django vs flask",
)
# "Find" begins a request in "find me a linter", and is the subject in "find secrets in code".
_LEAD_IN = re.compile(
    r"""^(?:(?:please|can\ you|could\ you|ok(?:ay)?|actually|hmm+|thanks|thank\ you|so|new\ search|never\ ?mind
             |(?:well|next|great|nice|cool)(?=[,:!])|forget\ (?:that|it)|(?:and\ )?now)[,:.!]?(?:\ |$))*
    (?: (?: i(?:'d|\ would)\ like | i\ want | i\ need | (?:i'm\ |i\ am\ )?looking\ for | (?:and\ )?(?:what|how)\ about
          | (?:is|are)\ there | what(?:'s|\ is|\ are|\ was)(?=\ (?:an?|some|that|good|the\ best)\b) | do\ you\ know
          | do\ you\ have | let's\ (?:look\ (?:at|for)|try|find|see) | which\ of\ (?:these|them|those)
          | (?:find|show|give|suggest|recommend|list)(?:\ me|(?=\ (?:an?|some\w*|any\w*|repos|that|my|more)\b))
        )\b\ ?)?""",
    re.IGNORECASE | re.VERBOSE,
)
_FILLER = (
    "an?|the|any|some|something|anything|everything|one(?! time| click| line)|ones|repos?|repositor(?:y|ies)"
    "|and|or|also|with|that|that's|which|is|are|was|were|more|now|instead|them|those|of|else|too|as well|about|either"
    "|has|have|having|it|it's|they|should|must|be|does|do|i|i'm|what|preferably|ideally|same|things?|stuff|still|all"
    "|projects|results|please|only|just|but|written(?: in)?|like (?:that|this|it)"
)
_EDGES = re.compile(rf"^(?:(?:{_FILLER}|for|good|best(?! practi))(?: |$))+|(?: (?:{_FILLER}))+$", re.IGNORECASE)
_VAGUE = re.compile(f"(?:(?:other|similar|free|and|open[- ]source|foss|{SOFTWARE}|{THINGS})(?: |$))+", re.IGNORECASE)
_PRAISE = re.compile("(?:(?:much|faster|better|simpler|lighter|nicer|newer|easier|modern|and)(?: |$))+", re.IGNORECASE)
_GOES_ON = re.compile(
    r"(?:only|just|but|and|also|with|more|that|which|(?:something |ones? )?for|same|it)\b(?! an? )", re.I
)
_WIDENS = re.compile(r"^(?:or|also|plus)\b|\b(?:too|as well)\W*$", re.IGNORECASE)
_MORE = re.compile(
    r"(?:(?:any|some|a few|what|anything|something|show|see|load|got any) )*"
    rf"(?:more|others?|else|next(?: page)?|another|keep going|go on|continue)"
    rf"(?: (?:{THINGS}|options|please|is there|(?:of|like) (?:these|those|them|this|that)))*\W*",
    re.IGNORECASE,
)
_TYPOGRAPHY = str.maketrans("“”„«»’‘−", '"""""\'\'-')
_ADD_UP = {"without", "unlike", "not_language", "not_topic", "not_owner", "not_license", "not_phrase"}


def parse(sentence: str, previous: Query = Query(), shown: Sequence[Repo] = ()) -> Query:
    """Raises BadQuery. A sentence with no subject of its own refines `previous`, which gave the cards in `shown`."""
    if len(sentence) > MAX_TEXT:
        raise BadQuery(f"Keep it to {MAX_TEXT} characters.")
    sentence = GITHUB.sub("", " ".join(sentence.translate(_TYPOGRAPHY).split()))
    rest = _LEAD_IN.sub("", sentence)
    if previous and _MORE.fullmatch(rest):
        return replace(previous, skip=min(previous.skip + len(shown), MAX_RESULTS), unread=())
    if not previous and sentence.lower() in LANGUAGES:
        return query_from({"text": sentence})
    reading = grammar.read(rest, shown)
    changes: Changes = {}
    for each in reading.changes:
        changes = _merged(changes, each, widen=True)
    text = _subject(reading.text)
    anchors = [*(changes.get("like") or []), *filter(None, [changes.get("alternative_to")])]
    if _VAGUE.fullmatch(text) and (anchors or changes.get("starred") or changes.get("owner") or (changes and previous)):
        text = ""
    if changes.get("like") and _PRAISE.fullmatch(text):  # It would find the repos that are called "faster".
        reading.unread.append(text)
        text = ""
    if names := changes.pop("compare", None):
        others = [text, *(["the filters"] if changes else [])]
        return replace(query_from({"compare": " ".join(names)}), unread=(*reading.unread, *filter(None, others)))
    new_anchor = "alternative_to" in changes or set(anchors) - set(map(str, shown))
    if previous.compare or ((text or new_anchor) and not _GOES_ON.match(sentence)):
        previous = Query()
    if not (text or changes or previous or reading.unread):
        text = sentence  # There are repos called "just" and "more".
    query = _refined(previous, changes, text, widen=bool(_WIDENS.search(sentence)))
    return replace(query, unread=tuple(reading.unread))


def read(params: Mapping[str, Any]) -> Query:
    """A request's query: the sentence in `q`, overridden by any field that is given by name. Raises BadQuery."""
    given = {name: params[name] for name in QueryForm.base_fields if params.get(name) not in ("", None)}
    said = parse(params.get("q", ""))
    return replace(query_from(said.params() | given), unread=said.unread)


def _subject(words: str) -> str:
    clauses = (_EDGES.sub("", clause.strip(' .:"-')) for clause in re.split("[,;!?()]", words))
    return " ".join(filter(None, clauses))


def _refined(previous: Query, changes: Changes, text: str, widen: bool) -> Query:
    lists = {*OPPOSITES, "without"}
    kept = {name: entries(value) if name in lists else value for name, value in previous.params().items()}
    kept.pop("skip", None)
    for low, high, _ in BOUNDS:  # A new bound replaces an old one that contradicts it.
        new, old = ({end: _comparable(each.get(end)) for end in (low, high)} for each in (changes, kept))
        if new[low] and old[high] and new[low] > old[high]:
            del kept[high]
        if new[high] and old[low] and new[high] < old[low]:
            del kept[low]
    if not changes.get("starred", True):
        kept |= dict.fromkeys(["starred_since", "starred_until"])
    if changes.get("archived") and kept.get("maintained"):
        del kept["maintained"]
    fields = _merged(kept, changes, widen) | {"text": f"{previous.text} {text}"[-MAX_TEXT:]}
    if fields.get("unlike"):
        fields["unlike"] = fields["unlike"][-MAX_ANCHORS:]
    return query_from({name: ", ".join(value) if isinstance(value, list) else value for name, value in fields.items()})


def _comparable(bound: object) -> str:
    """Counts and days alike, whether or not they have been stored."""
    return "" if bound is None else str(bound).zfill(20)


def _merged(before: Changes, changes: Changes, widen: bool) -> Changes:
    """What is left out adds up. What is asked for replaces what was, or widens it. Of a clash, the later holds."""
    merged = dict(before)
    for name, value in changes.items():
        if isinstance(value, list):
            if others := merged.get(OPPOSITES.get(name, "")):
                merged[OPPOSITES[name]] = [each for each in others if each.lower() not in map(str.lower, value)]
            if widen or name in _ADD_UP:
                value = [*(merged.get(name) or []), *value]
        merged[name] = value
    return merged
