"""A README without its badges, pictures, markup and code."""

import re

from markdown_it import MarkdownIt
from selectolax.lexbor import LexborHTMLParser

MAX_SOURCE = 30_000  # Characters that are parsed. A README says what its project is long before this.
MAX_PROSE = 4_000

_markdown = MarkdownIt("commonmark").enable(["table", "strikethrough"])
# The renderer passes reStructuredText through as paragraphs, so its badges and pictures are dropped first.
_DIRECTIVE = re.compile(r"^\.\. .*(?:\n[ \t]+:.*)*", re.MULTILINE)
_ADDRESS = re.compile(r"<?https?://\S+")


def prose(readme: str) -> str:
    source = _DIRECTIVE.sub("", readme[:MAX_SOURCE].removeprefix("\ufeff").replace("\r\n", "\n"))
    page = LexborHTMLParser(_markdown.render(source))
    page.strip_tags(["pre", "script", "style", "svg"])
    lines = (" ".join(line.split()) for line in _ADDRESS.sub("", page.text()).splitlines())
    return "\n".join(line for line in lines if any(map(str.isalnum, line)))[:MAX_PROSE]
