"""What a repo's own words say about a subject, such as "AI agents"."""

import re

from django.db.models import Q

_BEFORE, _AFTER = "(^|[^a-z0-9])", "($|[^a-z0-9])"  # Unlike a word boundary, these hold beside "_" and Chinese.
# People mean a whole field by these, whose repos mostly use narrower words.
FIELDS = {
    "ai": "artificial-intelligence machine-learning deep-learning neural-network llm language-model gpt chatgpt openai",
    "ml": "machine-learning deep-learning neural-network",
    "crypto": "cryptocurrency blockchain bitcoin ethereum web3 nft defi",
}


def mentions(subject: str) -> Q:
    """Each of its words is in the name, the description or the topics, other than to deny it."""
    return (Q(*map(_has, _words(subject))) | tagged(subject)) & ~denies(subject) if _words(subject) else Q(pk=None)


def tagged(subject: str) -> Q:
    *first, last = _words(subject) or [""]
    return Q(topics__overlap=["-".join([*first, form]) for form in _forms(last)])


def denies(subject: str) -> Q:
    """As in "no GPU needed", "zero dependencies", "ad-free" and "an alternative to Electron"."""
    said = "[ -]".join(map(_pattern, _words(subject)))
    before = "(no|non|not|without|zero|0|than|instead of|alternative to|replacement for)[ -]([a-z]+ )?"
    denial = f"{before}{said}|{said}[ -]?(free|less|alternative)"
    return Q(description__iregex=f"{_BEFORE}({denial}){_AFTER}")


def _has(word: str) -> Q:
    pattern = f"{_BEFORE}{_pattern(word)}{_AFTER}"
    return (
        Q(description__iregex=pattern) | Q(full_name__iregex=f"/(.*[^a-z0-9])?{_pattern(word)}{_AFTER}") | tagged(word)
    )


def _words(subject: str) -> list[str]:
    return re.findall(r"[\w+#.]+", subject.lower())


def _pattern(word: str) -> str:
    return f"({'|'.join('[ -]'.join(map(re.escape, form.split('-'))) for form in _forms(word))})"


def _forms(word: str) -> list[str]:
    """As topics are written."""
    return [form for each in (word, *FIELDS.get(word, "").split()) for form in _singular_and_plural(each)]


def _singular_and_plural(word: str) -> list[str]:
    if word.endswith(("ies", "y")):
        stem = word.removesuffix("ies").removesuffix("y")
        return [f"{stem}y", f"{stem}ies", f"{stem}ys"]
    if word.endswith("s"):  # Without its last letter, "ios" or "js" would be another word.
        return [word, word[:-1]] if len(word) > 3 or word == "ads" else [word]
    return [word, f"{word}s"]
