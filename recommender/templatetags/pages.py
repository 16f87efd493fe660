"""What templates need to show a repo, and the frame around every page."""

import re
from collections.abc import Mapping
from urllib.parse import quote
from zlib import crc32

from django import template
from django.conf import settings
from django.template import Context
from django.urls import NoReverseMatch, reverse
from django.utils.html import format_html

from catalog import health
from catalog.models import Repo
from recommender.picks import Pick
from recommender.stars import Starred

register = template.Library()

# Languages take the binding nearest to the colour that people know them by. The classes are in site.css.
BINDINGS = {
    "oxblood": ("ruby", "scala", "html", "swift", "svelte"),
    "rust": ("rust", "java", "zig", "jupyter notebook"),
    "ochre": ("javascript",),
    "moss": ("shell", "vue", "c#", "vim script"),
    "teal": ("go", "dart"),
    "navy": ("python", "lua"),
    "cobalt": ("typescript",),
    "plum": ("c++", "php", "kotlin", "css", "haskell", "elixir"),
    "slate": ("c", ""),
}
EMOJI_CODES = re.compile(r"(?<![\w:])(?::[a-z][a-z0-9_]+:)+(?!:)")
CLOTHS = {language: colour for colour, languages in BINDINGS.items() for language in languages}


@register.filter
def cloth(language: str) -> str:
    return "cloth-" + CLOTHS.get(language.lower(), list(BINDINGS)[crc32(language.encode()) % len(BINDINGS)])


@register.filter
def owner(repo: Repo) -> str:
    """As its owner spells it."""
    return repo.full_name.partition("/")[0]


@register.filter
def name(repo: Repo) -> str:
    return repo.plain_name.partition("/")[2]


@register.filter
def pitch(repo: Repo) -> str:
    """Claude's line or else its own, without codes such as :zap: that only GitHub turns into pictures."""
    text = repo.fingerprint.pitch if hasattr(repo, "fingerprint") else ""
    return EMOJI_CODES.sub("", text or repo.description).strip()


@register.filter
def subjects(repo: Repo) -> list[str]:
    """Its topics, less those that say nothing on a card."""
    return [topic for topic in repo.topics if topic not in (repo.language.lower(), "hacktoberfest")]


@register.filter
def warning(repo: Repo) -> str:
    """Why it counts as unmaintained, if it does."""
    return {"archived": "Archived", "retired": "Retired", "idle": "Idle for over a year"}.get(health.state(repo), "")


@register.filter
def on_github(repo: Repo) -> str:
    return f"{settings.GITHUB_URL}/{quote(repo.plain_name)}"


@register.filter
def address(repo: Repo) -> str:
    """Its page here, which only a listed repo has."""
    return repo.get_absolute_url() if repo.listed or repo.stands_for_id else on_github(repo)


@register.filter
def starred(repo: Repo, own_stars: Mapping[int, Starred]) -> Starred | None:
    return own_stars.get(repo.pk)


@register.filter
def compact(count: int) -> str:
    """1234 as 1.2k."""
    if count < 1000:
        return str(count)
    return f"{round(count / 1000, 1 if count < 10_000 else 0):g}k"


@register.filter
def percent(share: float | None, digits: int = 1) -> str:
    return f"{share:.{digits}%}" if isinstance(share, int | float) else "–"


@register.filter
def odds(probability: float) -> str:
    """To one figure, which is all that the ranker can claim."""
    if probability < 0.001:
        return "less than 1 in 1,000"
    if probability > 0.25:
        return f"about {min(round(10 * probability), 9)} in 10"
    return f"about 1 in {float(f'{1 / probability:.1g}'):,.0f}"


@register.filter
def evidence(pick: Pick) -> list[Repo]:
    """The visitor's stars that its reasons name."""
    return list(dict.fromkeys(repo for reason in pick.reasons if reason.kind != "own" for repo in reason.repos))


@register.filter
def height(repo: Repo) -> int:
    """Of its spine, from 0 to 4. A longer name gets a taller book."""
    return min(4, len(name(repo)) // 6 + crc32(repo.full_name.encode()) % 2)


@register.simple_tag(takes_context=True)
def feedback_button(context: Context, kind: str, label: str) -> str:
    """Gives the `repo` this feedback, or takes it back if it has it."""
    repo = context["repo"]
    given = (repo.pk, kind) in (context.get("given_feedback") or ())
    return format_html(
        '<button class="quiet" name="{}" value="{}:{}" aria-pressed="{}">{}<span class="unseen"> {}</span></button>',
        *("undo" if given else "do", kind, repo.full_name, str(given).lower(), label, repo.full_name),
    )


@register.simple_tag(takes_context=True)
def nav_link(context: Context, page: str, label: str) -> str:
    try:
        url = reverse(page)
    except NoReverseMatch:
        return ""
    path = getattr(context.get("request"), "path", "")
    here = path == url or (page != "home" and path.startswith(url))
    return format_html('<a href="{}" aria-current="{}">{}</a>', url, "page" if here else "false", label)
