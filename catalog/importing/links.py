"""The repos that a Markdown or HTML file lists, such as a published star list or a browser's bookmarks."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from markdown_it import MarkdownIt
from selectolax.lexbor import LexborHTMLParser, LexborNode

from catalog.errors import Refusal
from catalog.importing.files import pieces
from catalog.importing.scratch import Scratch

MARKDOWN, HTML = (".md", ".markdown"), (".html", ".htm")
MAX_MARKDOWN, MAX_HTML = 5 * 10**6, 50 * 10**6  # Characters. Markdown is the slower to parse.
ITEMS = {"li", "tr", "dt", "h2", "h3", "h4", "h5", "h6"}
PARAGRAPHS = {"p", "div", "dd", "h1", "br", "blockquote"}
UNREAD = "script, style, nav, footer"
ADDRESS = re.compile(r"(?<![\w./@-])(?:https?://)?(?:www\.)?github\.com/[\w./-]*\w", re.IGNORECASE)


@dataclass(frozen=True)
class Link:
    address: str
    item: int | None  # The list item, table row or heading that it is in.
    leads: bool  # No word comes before it on its line.


def listed_addresses(scratch: Scratch, path: Path, *, markdown: bool) -> list[str]:
    """Each item's first repo, and any that begins a line. Those in prose count only if nothing is listed."""
    links = list(_links(_document(path, markdown)))
    addresses = [link.address for link in links]
    repos = {each for (each,) in scratch.run("FROM unnest(?::TEXT[]) AS t(x) WHERE as_repo(x) IS NOT NULL", addresses)}
    links = [link for link in links if link.address in repos]
    firsts = {link.item: link for link in reversed(links)}
    listed = [link for link in links if (link.leads if link.item is None else firsts[link.item] is link)]
    return [link.address for link in listed or links]


def _document(path: Path, markdown: bool) -> LexborHTMLParser:
    most, size, text = MAX_MARKDOWN if markdown else MAX_HTML, 0, []
    for piece in pieces(path):
        if (size := size + len(piece)) > most:
            raise Refusal(f"{path} holds more than {most:,} characters. Save the list in parts.")
        text.append(piece)
    html = (
        MarkdownIt("commonmark", {"breaks": True}).enable("table").render("".join(text)) if markdown else "".join(text)
    )
    document = LexborHTMLParser(html)
    for node in reversed(document.css(UNREAD)):
        node.decompose()
    return document


def _links(document: LexborHTMLParser) -> Iterator[Link]:
    """In the order of the text. A link around a picture alone is a badge."""
    items, leads = 0, True
    waiting: list[tuple[LexborNode, int | None]] = [(document.body, None)] if document.body else []
    while waiting:
        node, item = waiting.pop()
        if node.is_text_node:
            text, end = node.text_content or "", 0
            for found in ADDRESS.finditer(text):
                yield Link(found[0], item, leads and not _has_words(text[end : found.start()]))
                end = found.end()
            leads = leads and not _has_words(text[end:])
        elif node.tag == "a":
            if node.text().strip() and ADDRESS.match(address := (node.attributes.get("href") or "").strip()):
                yield Link(address, item, leads)
        else:
            if node.tag in ITEMS:
                item = items = items + 1
            leads = leads or node.tag in PARAGRAPHS
            waiting += ((child, item) for child in reversed(list(node.iter(include_text=True))))


def _has_words(text: str) -> bool:
    return any(map(str.isalpha, text))
