def clean(text: str | None) -> str:
    """Without NUL and lone surrogates, which JSON and Python can carry and PostgreSQL can't."""
    return (text or "").replace("\0", "").encode(errors="replace").decode()
