"""A sentence, read once from left to right.

    sentence  = (negation | condition ("or" condition)* | word)*
    negation  = not glue* (condition | subject) ("or" glue* (condition | subject))*

The conditions are in qualifiers.py, references.py and phrases.py. Only this module knows about "not", so a condition
can't be read without the "not" before it: it is turned into its opposite, or else reported as not understood.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from catalog.languages import LANGUAGE
from catalog.models import Repo
from librarian.search import phrases, qualifiers, references
from librarian.search.conditions import END, Changes, Context, Match, Unreadable, opposite, words
from librarian.search.wording import ALONE, NOT, SOFTWARE, STOP, THINGS

RULES = [*qualifiers.RULES, *phrases.RULES, *references.RULES]
_FLAGS = re.IGNORECASE | re.ASCII

NEGATOR = words(NOT)
PREFIX = re.compile(r'-(?=[a-z"])|non[- ](?=\w)', _FLAGS)  # It reaches over one word.
CHINESE_NOT = "不用|不要|不是|除了|非"
UNSPACED = re.compile(rf"(?:{CHINESE_NOT}) ?{LANGUAGE}(?![\w+#.-])", _FLAGS)
# Before a subject these are part of it: "skip list", "remove background", "sans serif".
WEAK_NEGATOR = re.compile(
    r"(?:skip|hide|drop|remove|ignore|leave out|filter out|stopped using|zero|hardly|barely|rarely|poorly"
    rf"|sans|sauf|pas|ohne|nicht|sin|не|без|кроме) |{CHINESE_NOT}",
    re.IGNORECASE,
)
_DESCRIBING = (
    "in|with|by|from|that|which|about|like|over|above|under|below|having|using|written|made|built|tagged|licen[sc]ed"
    "|created|updated|owned|i|i've"
)
GLUE = words(
    "an?|the|any|anything|be|been|being|is|are|it's|too|very|so|that|those|longer|more|yet|for|about|on|with|in|en|на|of"
    "|us(?:es?|ing)|need(?:s|ing)?|requir(?:es?|ing)|depend(?:s|ing|ent)?|rel(?:y|ies|ying)|based|built|made|written"
    "|want|have|having|had|includ(?:e|ing)|involv(?:e|ing)|show(?: me)?|interested|related to|to do|another|under"
    "|give me|(?:(?<=n't )|(?<=not ))(?:suggest|recommend|return)|one of|which"
    # In "no projects in Java" the noun only stands for the repos.
    f"|(?:{THINGS}|{SOFTWARE}|something)(?= (?:{_DESCRIBING}) )"
)
IDIOM = words(
    r"not (?:found|disturb|track|a number|safe for work)|no (?:code|sql|op)|non[- ](?:root|stop|profit|fiction|dev)"
    r"|non[- ]\w+(?:ing|al|ar|ive|ic|[ai]ble|ent|ant|ous|ile|ary|orm|ean|ers?)"
    r"|(?<=\w )-(?!ai|ml|go|js)\w\w?"  # An option, as in "ls -la".
)
ONLY = words("nothing but|none but")
WAIVER = words(
    "not (?:only|just|necessarily)|(?:does not|doesn'?t|don'?t) (?:have|need) to be"
    "|(?:i )?(?:do not|don'?t) (?:mind|care about)(?: the (?:language|licen[sc]e))?"
)
WAIVED = words("or not|(?:(?:is )?not|isn'?t) (?:required|necessary|needed)")
_EXCLUDED = (
    f"(?:{THINGS} )?(?:(?:is |are )?excluded|(?:is|are) (?:a deal[- ]?breaker|a no[- ]go|out{ALONE})"
    "|(?:(?:is |are )?not|isn'?t|aren'?t) (?:an option|allowed|wanted|acceptable|ok(?:ay)?)"
    "|(?:is not|isn'?t) for me|won'?t do)"
)
EXCLUDED = words(_EXCLUDED)
OR = words("n?or")
_SUBJECT_WORD = rf"(?!{STOP}|[\w-]+:\S|-)[^\s,;!?()\"]*[^\s,:;!?().\"]"
ONE_WORD = words(_SUBJECT_WORD)
SUBJECT = words(rf"{_SUBJECT_WORD}(?: (?!{LANGUAGE}{END}){_SUBJECT_WORD}){{0,3}}")
CLAUSE_END = r"(?=$|[,;!?()]|\.(?: |$)| (?:and|but|so) )"
BEFORE_EXCLUDED = re.compile(rf"(?={_SUBJECT_WORD} {_EXCLUDED}{CLAUSE_END})", _FLAGS)
# A "not" may reach past the words that were taken for its subject: "no heavy Java stuff", "doesn't run on the JVM".
REACHES_A_LANGUAGE = words(f"(?:(?:on|of|to|about|from) )?(?:an? |the )?{LANGUAGE}")
REACHES_AN_OBJECT = words("on|of|to|about|from|for|with|in")
BEFORE_A_VERB = re.compile(r"\b(?:(?:do|does|wo|ca)n'?t|(?:do|does|will|can|i'm|i am) ?not|never) $", _FLAGS)
REST_OF_CLAUSE = re.compile(f".*?{CLAUSE_END}", _FLAGS)
# "No ads, tracking or telemetry" is one list, and "no ads, markdown support" is not.
LIST_GOES_ON = re.compile(
    rf"(?:{THINGS} ?)?,? ?n?or |, (?=(?:[\w-]+(?: [\w-]+)?, )*[\w-]+(?: [\w-]+)?,? n?or )", _FLAGS
)
AND_A_WORD = words(rf"and(?= {_SUBJECT_WORD}(?: {_SUBJECT_WORD})?{ALONE})")
VAGUE = re.compile(rf"(?:[- ](?:{THINGS}|{SOFTWARE}|based|related|required|needed|involved))+$", _FLAGS)
NEGATED = re.compile(rf"(?<!\S)(?:(?:{NOT}|instead of){END}[^,;]*|(?:-|non-)\w\S*)", _FLAGS)  # Roughly.
WORD = re.compile(r"[,;!?()]|[^\s,;!?()]+")


@dataclass
class Reading:
    text: str = ""  # The words that were no condition. A comma stands wherever something was taken out.
    changes: list[Changes] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)


def read(sentence: str, shown: Sequence[Repo] = ()) -> Reading:
    """Raises BadQuery for a card that is not there."""
    return _Reader(UNSPACED.sub(r", \g<0>, ", sentence), shown).read()


class _Reader:
    def __init__(self, sentence: str, shown: Sequence[Repo]) -> None:
        self.sentence, self.at, self.reading = sentence, 0, Reading()
        self.context = Context(NEGATED.sub(lambda match: " " * len(match[0]), sentence), shown)

    def read(self) -> Reading:
        while self.at < len(self.sentence):
            if word := self.take(IDIOM):
                self.keep(word[0])
            elif self.take(ONLY) or self.waiver() or self.conditions() or self.negation():
                self.reading.text += ","
            elif word := self.take(WORD):
                self.keep(word[0])
        return self.reading

    def take(self, pattern: re.Pattern[str]) -> Match | None:
        if match := pattern.match(self.sentence, self.at):
            self.at = match.end() + self.sentence.startswith(" ", match.end())
        return match

    def keep(self, word: str) -> None:
        self.reading.text += f" {word}"
        self.context = replace(self.context, has_subject=self.context.has_subject or not re.match(STOP, word, _FLAGS))

    def give_up(self, start: int) -> None:
        self.reading.unread.append(self.sentence[start : self.at].strip(" ,"))

    def condition(self, start: int, negated: bool = False) -> Changes | None:
        """The one that begins here, if one does. It is empty if it can't be used, and was reported from `start` on."""
        here = self.at
        for pattern, rule in RULES:
            if match := self.take(pattern):
                try:
                    if (changes := rule(match, replace(self.context, negated=negated))) is not None:
                        if self.take(WAIVED):
                            return dict.fromkeys(changes)
                        return opposite(changes) if negated or self.take(EXCLUDED) else changes
                except Unreadable:
                    self.give_up(start)
                    return {}
            self.at = here
        return None

    def conditions(self) -> bool:
        if (first := self.condition(self.at)) is None:
            return False
        self.reading.changes.append(first := dict(first))
        start = self.at
        while first and self.take(OR) and (other := self.condition(start)) is not None:
            name = next(iter(first))
            if other.keys() == first.keys() and isinstance(first[name], list) and name != "phrase":
                both = first[name] + other[name]
                first[name] = [" or ".join(both)] if name == "topic" else both
            elif other and not _says_the_same(first, other):  # A query has "or" within a field, not between two.
                self.give_up(start)
            start = self.at
        self.at = start
        return True

    def waiver(self) -> bool:
        """ "Not only Rust" lifts a condition."""
        start = self.at
        if not self.take(WAIVER):
            return False
        self.reading.changes.append(dict.fromkeys(self.condition(start) or {}))
        return True

    def negation(self) -> bool:
        start = self.at
        if self.take(PREFIX):
            found = self.negated(start, ONE_WORD, glued=False)
        elif self.take(BEFORE_EXCLUDED):
            found = self.negated(start, ONE_WORD, glued=False) and bool(self.take(EXCLUDED))
        elif self.take(NEGATOR):
            if not (found := self.negated(start, SUBJECT)):
                if start == 0 and self.sentence.startswith(",", self.at):  # "No, a markdown editor" is an answer.
                    return True
                self.give_up(start)
                return True
            while found:
                start = self.at
                found = bool(self.take(LIST_GOES_ON) or self.after_a_subject()) and self.negated(start, SUBJECT)
            self.at = start
            return True
        else:
            found = bool(self.take(WEAK_NEGATOR)) and self.negated(start, None)
        if not found:
            self.at = start
        return found

    def after_a_subject(self) -> bool:
        return bool(self.reading.changes and "without" in self.reading.changes[-1] and self.take(AND_A_WORD))

    def negated(self, start: int, subject: re.Pattern[str] | None, glued: bool = True) -> bool:
        """What follows a "not": a condition if possible, and otherwise a subject."""
        while (changes := self.condition(start, negated=True)) is None:
            if subject and (match := self.take(NEGATOR)):
                if match[0].lower() in ("no", "not", "nothing") and self.sentence[start : start + 1] in ",on":
                    continue  # "No ads, or no tracking" says it twice.
                self.take(SUBJECT)
                self.give_up(start)
                return True
            if not (glued and self.take(GLUE)):
                if not (subject and (match := self.take(subject))):
                    return False
                if glued and self.reaches_further(match):
                    self.take(REST_OF_CLAUSE)
                    self.give_up(start)
                    return True
                changes = {"without": [VAGUE.sub("", match[0])]}
                break
        self.reading.changes.append(changes)
        return True

    def reaches_further(self, subject: Match) -> bool:
        """Then what follows would be read as wanted, though it may be just what is not."""
        before = self.sentence[: subject.start()]
        if before.lower() == "no ":  # "No nonsense Go router".
            return False
        after_a_verb = BEFORE_A_VERB.search(before) and REACHES_AN_OBJECT.match(self.sentence, self.at)
        return bool(after_a_verb or REACHES_A_LANGUAGE.match(self.sentence, self.at))


def _says_the_same(first: Changes, other: Changes) -> bool:
    """ "Archived or abandoned" is one condition, since what is archived is not maintained."""
    if {"maintained": False} in (first, other) and {"archived": True} in (first, other):
        first.clear()
        first["maintained"] = False
        return True
    return first == other
