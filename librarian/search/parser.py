"""A sentence as a query, without Claude. Each rule takes its phrase out, and what is left is the text."""

import re
from collections.abc import Mapping, Sequence
from math import inf
from typing import Any

from catalog.models import Repo
from librarian.search.forms import GITHUB, BadQuery, QueryForm, query_from
from librarian.search.phrases import PLACE, RULES, Changes
from librarian.search.query import MAX_TEXT, Query

EXAMPLES = (
    "terminal file manager in Go",
    "like fzf, not archived",
    "sqlite gui",
    "self-hosted photo library over 1k stars",
)
# "Find" begins a request in "find me a linter", and is the subject in "find secrets in code".
_LEAD_IN = re.compile(
    r"""^(?:please\ |can\ you\ |could\ you\ )*
    (?: i(?:['’]d|\ would)\ like | i\ want | i\ need | (?:i['’]m\ |i\ am\ )?looking\ for | (?:what|how)\ about
      | (?:is|are)\ there | (?:find|show|give|suggest|recommend)(?:\ me|(?=\ (?:an?|some\w*|any\w*|repos)\b)) )\b""",
    re.IGNORECASE | re.VERBOSE,
)
_FILLER = (
    "(?:an?|the|any|some|something|anything|ones?|repos|projects|results|please|only|just"
    "|but|and|also|with|that|which|is|are|more|now|instead|them|those|of|else)"
)
_EDGES = re.compile(rf"^(?:{_FILLER}(?: |$))+|(?: {_FILLER})+$", re.IGNORECASE)
_GOES_ON = re.compile(r"(?:only|just|but|and|also|with|now|more) ", re.IGNORECASE)


def parse(sentence: str, previous: Query = Query(), shown: Sequence[Repo] = ()) -> Query:
    """Raises BadQuery. A sentence with no subject of its own refines `previous`, which gave the cards in `shown`."""
    if len(sentence) > MAX_TEXT:
        raise BadQuery(f"Keep it to {MAX_TEXT} characters.")
    sentence = GITHUB.sub("", " ".join(sentence.split()))
    rest = _LEAD_IN.sub("", sentence)
    changes: Changes = {}
    for pattern, rule in RULES:
        while match := pattern.search(rest):
            changes |= rule(match, shown)
            rest = f"{rest[: match.start()]},{rest[match.end() :]}"
    text = " ".join(filter(None, (_EDGES.sub("", clause.strip(" .")) for clause in re.split("[,;!?]", rest))))
    names_a_repo = "like" in changes and not re.search(PLACE, sentence, re.IGNORECASE)
    if (text or names_a_repo) and not _GOES_ON.match(sentence):
        previous = Query()
    if not (text or changes or previous):
        text = sentence  # There are repos called "just" and "more".
    return _refined(previous, changes, text)


def read(params: Mapping[str, Any]) -> Query:
    """A request's query: the sentence in `q`, overridden by any field that is given by name. Raises BadQuery."""
    given = {name: params[name] for name in QueryForm.base_fields if params.get(name) not in ("", None)}
    return query_from(parse(params.get("q", "")).params() | given)


def _refined(previous: Query, changes: Changes, text: str) -> Query:
    kept = previous.params()
    if (changes.get("min_stars") or 0) > kept.get("max_stars", inf):
        del kept["max_stars"]
    if (changes.get("max_stars") or inf) < kept.get("min_stars", 0):
        del kept["min_stars"]
    if "unlike" in changes:
        changes["unlike"] = " ".join([*previous.unlike[-2:], changes["unlike"]])
    return query_from(kept | changes | {"text": f"{previous.text} {text}"[-MAX_TEXT:]})
