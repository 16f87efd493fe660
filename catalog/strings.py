MAX_QUOTED = 300


def clean(text: str | None) -> str:
    """Without NUL and lone surrogates, which JSON and Python can carry and PostgreSQL can't."""
    return (text or "").replace("\0", "").encode(errors="replace").decode()


def quotation(lead: str, words: object) -> str:
    """A service's own explanation as one short line, to follow a sentence of ours. Empty if it gave none."""
    line = "".join(filter(str.isprintable, " ".join(words.split()))) if isinstance(words, str) else ""
    return f" {lead}: “{line[:MAX_QUOTED]}”" if line else ""
