"""The conditions that a sentence can put on a repo, in English."""

import re
from datetime import date
from statistics import median_low

from django.db.models import Count, Max
from django.utils import timezone

from catalog import languages
from catalog.health import IDLE
from catalog.languages import LANGUAGE, PLATFORMS
from catalog.models import Repo
from catalog.vocabulary import CATEGORIES, MATURITIES
from librarian.search import licenses
from librarian.search.conditions import DAY, END, Changes, Context, Match, Rules, Unreadable
from librarian.search.licenses import LICENSE
from librarian.search.quantities import COUNT, RELATIVE, SPAN, TIME, WHEN, count, period
from librarian.search.wording import ALONE, SOFTWARE, STOP, THINGS, listed

RULES = Rules()
KINDS = {"libraries": "library"} | {word: kind for kind in CATEGORIES for word in (f"{kind}s", kind)}
MIDDLING = 1_000  # Stars, where there are no cards to be smaller or larger than.
KNOWN_OWNER = {"repos": 3, "stars": 1_000}  # Either will do. Nearly every word is somebody's login.

STARS = rf"(?: ?(?:github |gh )?(?:stars?|stargazers|[★⭐])|(?<=[k+]){ALONE})"  # "Under 2k" has to end its clause.
BELOW = "(?:under|below|(?:less|fewer) than|<(?!=))"
ABOVE = "(?:over|above|(?:more|greater) than|exceeding|>(?!=))"
AT_MOST = "(?:at most|up to|(?:a )?max(?:imum)?(?: of)?|<=|≤)"
AT_LEAST = "(?:at least|(?:a )?min(?:imum)?(?: of)?|>=|≥)"
PUSHED = "(?:active|activity|updated|updates?|pushed(?: to)?|push(?:es)?|maintained|touched|commits?|committed(?: to)?)"
MINE = (
    "(?:i(?:'ve| have| had)?(?: once| already| previously)? starred|(?:did|have) i star(?:red)?|starred by me"
    f"|my (?:own |github )?(?:stars|starred)(?: {THINGS})?)"
)
IN_LANGUAGES = f"({listed(LANGUAGE)})(?:[- ]based)?"
_NO_LOGIN = f"{STOP}|{LICENSE}[- ]licen|(?<=, )(?:{LANGUAGE}|{LICENSE}|archived|active|abandoned){END}"
LOGINS = listed(rf"(?!{_NO_LOGIN})@?[a-z0-9][a-z0-9-]*")
# These are about a language, and often written in another: the best-known Python linter is in Rust.
ABOUT_A_LANGUAGE = re.compile(
    r"\b(?:lint|format+er|compil|interpret|bundler|debug|decompil|disassembl|transpil|minif|obfusc|profil|analy[sz]er"
    r"|runtime|bindings?\b|(?:package|version|dependency) manag|type.?check|language|lsp\b|ide\b|syntax|convert|learn\b"
    r"|tutorial|books?\b|course|cheat|interview|exercise|style guide|roadmap|awesome|programming|know\b|install)",
    re.IGNORECASE,
)
OTHER_SENSES = {*PLATFORMS, "assembly", "cuda", "d", "jupyter notebook", "nix", "powershell", "scheme", "solidity"}

_ANY = "(?:(?:in|of|with) )?any {0}(?! but )|(?:remove|drop|clear|forget) the {0} (?:filter|limit)"
RULES.fixed(_ANY.format("language"), language=None, not_language=None)
RULES.fixed(_ANY.format("(?:size|number of stars|star count|stars?(?= filter| limit))"), min_stars=None, max_stars=None)
RULES.fixed(_ANY.format("licen[sc]e"), license=None, not_license=None)
RULES.fixed("(?:ignore|ignoring|regardless of) my taste", taste=0)


@RULES.add(
    "for me|(?:(?:to|for|suits?|match(?:es)?|fits?|based on) )?my taste|based on my stars"
    "|(?:what'?s |what is )?(?:on |from )?my shelf"
)
def _taste(match: Match, context: Context) -> Changes:
    return {"taste": 1}


@RULES.add(f"(?:between |from )?({COUNT})(?: and | to | ?[-–] ?)({COUNT}){STARS}")
def _between(match: Match, context: Context) -> Changes:
    low, high = count(match[1]), count(match[2])
    if match[2][-1] in "kK" and match[1].isdigit() and low * 1000 < high and low < 100:  # As in "1-5k".
        low *= 1000
    return {"min_stars": min(low, high), "max_stars": max(low, high)}


@RULES.add(
    f"(?:({BELOW})|{AT_MOST}) ?({COUNT}){STARS}",
    f"stars? (?:count )?(?:({BELOW})|{AT_MOST}) ?({COUNT})",
    f"()({COUNT})(?:{STARS} (?:(?:or|and) (?:less|fewer|under|below)|max|at most|tops)| or (?:less|fewer){STARS})",
)
def _at_most(match: Match, context: Context) -> Changes:
    """A round number is within the bound either way: 5,000 stars are "under 5k", and "not under 5k" too."""
    return {"max_stars": count(match[2]) - bool(context.negated and match[1])}


@RULES.add(f"(?:about|around|roughly|~) ?({COUNT}){STARS}")
def _about(match: Match, context: Context) -> Changes:
    return {"min_stars": count(match[1]) // 2, "max_stars": count(match[1]) * 2}


@RULES.add(
    f"(?:({ABOVE})|{AT_LEAST}) ?({COUNT}){STARS}",
    f"stars? (?:count )?(?:({ABOVE})|{AT_LEAST}) ?({COUNT})",
    f"()({COUNT})(?:{STARS} (?:(?:or|and) (?:more|up|over|above)|min(?:imum)?|at least)| or more{STARS})",
    rf"()({COUNT})(?:\+{STARS}| (?:github )?stars)",
)
def _at_least(match: Match, context: Context) -> Changes:
    return {"min_stars": count(match[2]) + bool(context.negated and match[1])}


@RULES.add(
    "(?:(smaller|less popular|more obscure|less(?:er)?[- ]known|(?:fewer|less) stars)"
    f"|bigger|larger|more popular|better known|more stars|(popular|famous|well[- ]known|big)){ALONE}"
)
def _than_those_shown(match: Match, context: Context) -> Changes | None:
    if match[2] and not context.negated:
        return None
    counts = [repo.stargazers_count for repo in context.shown if repo.stargazers_count is not None]
    middle = median_low(counts or [MIDDLING])
    return {"max_stars": max(middle - 1, 1)} if match[1] else {"min_stars": middle + 1}


@RULES.add(
    f"(?:{BELOW}|{ABOVE}|{AT_MOST}|{AT_LEAST}) ?{COUNT} (?:open )?"
    "(?:contributors|forks|issues|commits|downloads|watchers|followers|releases|maintainers)",
    r"(?:sort(?:ed)?|order(?:ed)?|ranked) by (?:most )?(?:stars|popularity|activity|forks|updated|newest)",
    f"(?:newest|oldest|most stars) first|(?:latest )?releases? {TIME}|(?:older|newer|younger) than (?:{SPAN}|{WHEN})",
)
def _unknown_to_the_query(match: Match, context: Context) -> Changes:
    raise Unreadable


@RULES.add(
    f"(?:(?:in|from|among|of|within|search) )?{MINE}",
    "(?:i )?(have not|haven'?t|(?:have )?never|did not|didn'?t)(?: yet| already)? star(?:red)?(?: yet| before)?",
    f"(?<!highly )(?:already )?starred(?: yet)?(?:{ALONE}|(?= {TIME}{END}))",
)
def _starred(match: Match, context: Context) -> Changes:
    return {"starred": not match.groups()}


RULES.fixed(r"(?:the )?(?:most (?:starred|popular)|(?<!owasp )top \d\d?)")  # Which come first anyway.
RULES.fixed("a (?:long )?while (?:ago|back)|some time ago|ages ago|long ago")


@RULES.add(f"(last )?{PUSHED} ({TIME})")
def _pushed(match: Match, context: Context) -> Changes:
    first, last = period(match[2])
    if first and context.negated and match[2].lower().startswith("since "):  # "Not since 2023" allows a push in 2023.
        first = (_end_of(match[2]) or first) + DAY
    # What was pushed to in 2025 may have been pushed to since.
    return _ends("active", first, last if match[1] or not first or "between" in match[2].lower() else None)


@RULES.add(f"(?:idle|inactive|dormant|untouched|dead|abandoned|unmaintained) ({TIME})")
def _idle(match: Match, context: Context) -> Changes:
    return {"active_until": _end_of(match[1]) or period(match[1])[0]}


@RULES.add(f"(?:recently {PUSHED}|recent {PUSHED})")
def _recently_pushed(match: Match, context: Context) -> Changes:
    return {"active_since": timezone.localdate() - IDLE}


@RULES.add(f"(?:created|started|made|built|published|launched|new) ({TIME})")
def _created(match: Match, context: Context) -> Changes:
    return _ends("created", *period(match[1]))


@RULES.add(TIME)
def _at_some_time(match: Match, context: Context) -> Changes | None:
    """With no verb of its own, it says when they starred. "Advent of code 2023" and "today I learned" are subjects."""
    lead = re.match(r"(?:back |sometime )?(?:since|after|before|until|between|from|in|during) .*\d{4}", match[0], re.I)
    relative = re.search(RELATIVE, match[0], re.IGNORECASE)
    if re.search(rf"{MINE}|\bstarred\b", context.affirmed, re.IGNORECASE) and (relative or " " in match[0]):
        return _ends("starred", *period(match[0]))
    if lead or (relative and " " in match[0]):
        raise Unreadable
    return None


_FLAG_ENDS = f"(?:{ALONE}|(?= {LANGUAGE}{END}))"
RULES.fixed(
    "(?:(?:still |actively |well[- ]|being )+(?:maintained|developed|updated|active|supported)|maintained(?! by )"
    f"|(?:under|in) active development|(?:still )?(?:active|alive){_FLAG_ENDS})(?: any ?more)?",
    maintained=True,
)
RULES.fixed(
    "unmaintained|abandonware|abandoned(?! cart)|(?:nobody|no one) maintains(?: any ?more)?"
    f"|(?:dead|deprecated|inactive|stale|discontinued){_FLAG_ENDS}",
    maintained=False,
)
RULES.fixed("unarchived", archived=False)
RULES.fixed(f"archived{_FLAG_ENDS}|^archived(?! (?:web|page|file|mail|email|site))", archived=True)


@RULES.add(f"(?:(?:including|include|even|allow) (archived|forks)|(only |just )?fork(?:s|ed)?( only)?){ALONE}")
def _forks(match: Match, context: Context) -> Changes | None:
    if match[1] and not context.negated:
        return {"archived" if match[1].lower() == "archived" else "fork": None}
    return {"fork": True} if not match[1] and (context.negated or match[2] or match[3]) else None


_TOPIC = rf"(?!{STOP})[\w-]+"


@RULES.add(
    rf"(?:tagged(?: with| as)?|(?:with|has) (?:the )?(?:topic|tag)s?) (?!union)({_TOPIC}(?: (?:or|and) {_TOPIC})*)"
)
def _tagged(match: Match, context: Context) -> Changes:
    return {"topic": match[1].lower().split(" and ")}


@RULES.add(
    f"(?:an? |the )?({listed(LICENSE)})[- ]licen[sc](?:ed|es?)",
    f"(?:licen[sc]ed(?: under| as)?|licen[sc]e) (?:an? |the )?({listed(LICENSE)})(?: licen[sc]e)?",
    f"under (?:an? |the )?({listed(LICENSE)})(?: licen[sc]e|{ALONE})",
    f"({listed(LICENSE)}){ALONE}()",
    "([al]?gpl(?:[ -]?v?[23])?|copyleft)",
)
def _licensed(match: Match, context: Context) -> Changes | None:
    names = licenses.named_in(match[1])
    follows_a_comma = match.string[: match.start()].rstrip().endswith(",")
    sure = match.lastindex == 1 or context.negated or follows_a_comma or len(names) > 1 or "GPL" in names[0]
    return {"license": names} if sure else None  # "Log parser for Apache" names no licence.


@RULES.add(
    f"(?:(?:made|owned|created|built|written|maintained|published|developed) by|{THINGS} (?:by|from(?! scratch))"
    f"|(?:by|from) (?:the )?(?:user|org|owner)) ({LOGINS})",
    "(@[a-z0-9-]+)",
    f"([a-z0-9-]+)'s {THINGS}",
)
def _owned(match: Match, context: Context) -> Changes:
    return {"owner": _logins(match[1])}


@RULES.add(f"(by|from) ({LOGINS}){ALONE}")
def _perhaps_owned(match: Match, context: Context) -> Changes | None:
    """Neither "search by image" nor "download from YouTube" names an owner."""
    logins = _logins(match[2])
    if context.negated:
        return {"owner": logins}
    after_a_noun = re.search(f"(?:^|,|{SOFTWARE}|thing|only) ?$", match.string[: match.start()], re.IGNORECASE)
    return {"owner": logins} if (match[1].lower() == "by" or after_a_noun) and _is_known(logins[0]) else None


@RULES.add(
    f"(?:written|implemented|coded|built|made|developed) (?:in|with|using) (?:either |pure )?{IN_LANGUAGES}",
    f"(?:only |just )?in (?:either |pure |plain |modern )?(?!(?:{'|'.join(PLATFORMS)}){END}){IN_LANGUAGES}",
    f"(?:only|just|pure) {IN_LANGUAGES}{ALONE}",
    f"{IN_LANGUAGES}[- ](?:only|ones|instead(?! of))",
    rf"written in ((?!{STOP}|\d|english|plain|pure|markdown)[\w+#-]+){ALONE}",
)
def _in_a_language(match: Match, context: Context) -> Changes:
    return {"language": languages.named_in(match[1]) or [match[1]]}


@RULES.add(f"(?:instead of) {IN_LANGUAGES}{ALONE}")
def _instead_of_a_language(match: Match, context: Context) -> Changes:
    return {"not_language": languages.named_in(match[1])}


@RULES.add(f"(?:(?:for|using|with) )?{IN_LANGUAGES}(?! (?:to|on|major|minor){END}|(?<=go) (?:game|board|back){END})")
def _a_language_by_itself(match: Match, context: Context) -> Changes | None:
    """As in "a Go web framework", "an ORM for Python" and "no Java"."""
    names = languages.named_in(match[1])
    if OTHER_SENSES & {name.lower() for name in names}:
        return None
    if context.negated:
        ends = re.compile(ALONE, re.IGNORECASE).match(match.string, match.end())
        return (
            {"language": names} if ends or not context.has_subject or match.string[match.start() - 1] == "-" else None
        )
    others = context.affirmed[: match.start()] + context.affirmed[match.end() :]
    foreign = any(letter.isalpha() and not letter.isascii() for letter in others)
    if foreign or ABOUT_A_LANGUAGE.search(others) or languages.named_in(others):
        return None
    # Much of what is called a JavaScript library is written in TypeScript.
    return {"language": names + ["TypeScript"] * ("JavaScript" in names and len(others.split()) > 1)}


@RULES.add(f"(?:only|just) (?:({'|'.join(KINDS)})|({'|'.join(MATURITIES)})){ALONE}")
def _fingerprinted(match: Match, context: Context) -> Changes:
    return {"category": KINDS[match[1].lower()]} if match[1] else {"maturity": match[2].lower()}


def _end_of(time: str) -> date | None:
    return period(re.sub("^since ", "", time, flags=re.IGNORECASE))[1]


def _ends(event: str, first: object, last: object) -> Changes:
    return {f"{event}_{end}": day for end, day in (("since", first), ("until", last)) if day}


def _logins(listed: str) -> list[str]:
    return [word for word in re.findall("[a-z0-9-]+", listed.lower()) if word not in ("or", "nor", "and", "in")]


def _is_known(login: str) -> bool:
    theirs = Repo.objects.showable().filter(owner=login).aggregate(repos=Count("pk"), stars=Max("stargazers_count"))
    return any((theirs[name] or 0) >= least for name, least in KNOWN_OWNER.items())
