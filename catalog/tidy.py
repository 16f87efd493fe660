from catalog.text import vectors


def tidy() -> None:
    vectors.prune_unused()
