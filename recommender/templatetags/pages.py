"""What templates need to show a repo, and the frame around every page."""

from urllib.parse import quote
from zlib import crc32

from django import template
from django.conf import settings
from django.template import Context
from django.urls import NoReverseMatch, reverse
from django.utils.html import format_html

from catalog.models import Repo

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
    return repo.full_name.partition("/")[2]


@register.filter
def on_github(repo: Repo) -> str:
    return f"{settings.GITHUB_URL}/{quote(repo.full_name)}"


@register.filter
def compact(count: int) -> str:
    """1234 as 1.2k."""
    if count < 1000:
        return str(count)
    return f"{round(count / 1000, 1 if count < 10_000 else 0):g}k"


@register.simple_tag(takes_context=True)
def nav_link(context: Context, page: str, label: str) -> str:
    try:
        url = reverse(page)
    except NoReverseMatch:
        return ""
    path = getattr(context.get("request"), "path", "")
    here = path == url or (url != "/" and path.startswith(url))
    return format_html('<a href="{}" aria-current="{}">{}</a>', url, "page" if here else "false", label)
