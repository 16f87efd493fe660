"""Keeps repos that no tool returned out of Claude's prose.

Text is held back until its sentence is whole, and a sentence with an unknown name in it is dropped, so nothing has to
be taken off the page afterwards. What passes is shown as plain text: only cards are links.
"""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache

from catalog.languages import LANGUAGES
from catalog.models import Repo
from librarian.models import Entry
from librarian.search.matching import shares

# A full stop that follows a list's number, or that a slash is about to follow, ends no sentence.
_END = re.compile(r"(?:(?<![\d/])[.!?]+\s+|(?<![/\s])\s*\n\s*|[。！？])(?=[^\s/])")
_SLUG = re.compile(r"[\w.+#-]*[\w+#](?:\s*/\s*[\w.+#-]+)+", re.ASCII)
_ADDRESS = re.compile(r"://|www\.|\]\(|\w\.(?:com|org|net|dev|io|ai|app|sh|xyz)\b", re.IGNORECASE)
_WORD = re.compile(r"[a-z0-9]+(?:[._'-][a-z0-9]+)*", re.IGNORECASE)
_MARKED = re.compile(r"`+([^`]+)`+|\*\*([^*]+)\*\*")
_COINED = re.compile(r"[a-z][A-Z]|_|[A-Za-z]{2}\.[A-Za-z]{2}")  # SuperGrep, super_grep, grep.js
_ACRONYM = re.compile(r"[A-Z]{2,4}s?")
_SLASHES = str.maketrans("∕⁄⧸╱", "////")
_IDIOMS = {"and/or", "i/o", "a/b", "n/a", "24/7", "tcp/ip", "http/2", "http/3"}
# Terms that are often joined by a slash that means "or".
_CHOICES = """windows linux macos mac osx unix bsd freebsd android ios wsl x11 wayland x86 x64 arm arm64 desktop mobile
    web sync async synchronous asynchronous await blocking non-blocking read write input output import export encode
    decode encoding decoding encrypt decrypt encryption decryption compression decompression serialization
    deserialization upload download push pull pub sub publish subscribe request response send receive copy paste cut
    undo redo search replace backup restore start stop on off yes no true false pros cons either or client server
    frontend backend front-end back-end local remote online offline static dynamic public private free paid light dark
    key value keyboard mouse audio video image text file files folder folders directory directories library libraries
    framework frameworks tool tools app apps training inference 2d 3d cli tui gui ui ux api sdk ide cpu gpu ai ml llm
    nlp ci cd tcp udp http https ssh ftp sftp ssl tls rest grpc graphql sql nosql json yaml toml xml csv html css pdf"""
_HOUSEHOLD = {"github", "readme", "readmes", "repo", "repos", "claude", "unstarred", "macos", "ios"}
KNOWN = 0.3  # The prior of a repo that Claude might remember. Nearly every word is the name of some obscure one.
COMMON = 0.0015  # A word in this share of the catalogue names a subject, even if it names a repo too.


class Guard:
    def __init__(self, said: str = "", returned: Iterable[str] = ()) -> None:
        """`said` is what the person wrote, and `returned` are the full names of earlier hits."""
        self.names: set[str] = set()
        self.words = _HOUSEHOLD | LANGUAGES.keys() | _words(said)
        self.pending = ""
        self.withheld = 0
        for name in returned:
            self._allow_name(name)

    def allow(self, repo: Repo) -> None:
        """Its description may be quoted too, but for any `owner/name` or address in it."""
        self._allow_name(repo.full_name)
        pitch = getattr(getattr(repo, "fingerprint", None), "pitch", "")
        self.words |= _words(_SLUG.sub(" ", " ".join([repo.description, pitch, repo.language, *repo.topics])))

    def feed(self, text: str) -> str:
        """The sentences that this piece of the stream completes."""
        self.pending += "".join(filter(_visible, unicodedata.normalize("NFKC", text).translate(_SLASHES)))
        passed = ""
        while end := _END.search(self.pending):
            passed += self._checked(self.pending[: end.end()])
            self.pending = self.pending[end.end() :]
        return passed

    def flush(self) -> str:
        last, self.pending = self.pending, ""
        return self._checked(last)

    def _allow_name(self, full_name: str) -> None:
        self.names.add(full_name.lower())
        self.words |= _words(full_name)

    def _checked(self, sentence: str) -> str:
        plain = _MARKED.sub(r"\1\2", sentence)  # Taking markup out can put a name together, so both are checked.
        if any(map(self.names_a_stranger, {sentence, plain})):
            self.withheld += 1
            return ""
        return plain

    def names_a_stranger(self, sentence: str) -> bool:
        rest = _SLUG.sub(lambda slug: " " if self._known(slug[0]) else slug[0], sentence)
        # A hit may be called socket.io, but an address in its description is still an address.
        titles = {name.partition("/")[2] for name in self.names}
        if _ADDRESS.search(_WORD.sub(lambda word: "a" if word[0].lower() in titles else word[0], rest)):
            return True
        words = {word for word in _WORD.findall(rest) if word.lower().removesuffix("'s") not in self.words}
        if _SLUG.search(rest) or words.intersection(_WORD.findall(" ".join(map("".join, _MARKED.findall(rest))))):
            return True
        # A bare word is taken for a name if it isn't English, looks coined or is a known repo's, and is rare here.
        odd = {word.removesuffix("'s") for word in words if not (_english(word) or _ACRONYM.fullmatch(word))}
        known = Entry.objects.filter(prior__gte=KNOWN)
        named = set(known.filter(name__in=map(_squashed, odd)).values_list("name", flat=True))
        suspects = (word for word in odd if _COINED.search(word) or _squashed(word) in named)
        return any(min(shares(word).values(), default=1) < COMMON for word in suspects)

    def _known(self, slug: str) -> bool:
        slug = "".join(slug.lower().split()).rstrip(".")
        return slug in self.names or slug in _IDIOMS or _are_choices(slug.split("/"))


def _are_choices(parts: list[str]) -> bool:
    """Any two English words won't do, since many a repo is named with two."""
    terms = set(parts) <= {*_CHOICES.split(), *LANGUAGES}
    return terms and not Repo.objects.showable().named("/".join(parts)).exists()


def _words(text: str) -> set[str]:
    return {part for word in _WORD.findall(text.lower()) for part in (word, *re.split(r"[._'-]", word))}


def _squashed(word: str) -> str:
    return re.sub("[^a-z0-9]", "", word.lower())


def _visible(character: str) -> bool:
    """Invisible characters could break up a name for the guard and not for the reader."""
    return character == "\n" or not unicodedata.category(character).startswith("C")


def _english(word: str) -> bool:
    return all(part in _dictionary() or part[0].isdigit() for part in word.lower().removesuffix("'s").split("-"))


@cache
def _dictionary() -> frozenset[str]:
    from spellchecker import SpellChecker

    return frozenset(SpellChecker().word_frequency.words())
