from catalog import text


def tidy() -> None:
    text.prune_unused()
