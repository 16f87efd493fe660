from typing import Any

from django.apps import AppConfig


class LibrarianConfig(AppConfig):
    name = "librarian"

    def ready(self) -> None:
        from recommender.signals import refreshed

        refreshed.connect(_renew_index)


def _renew_index(progress: Any = None, **signal: Any) -> None:
    from librarian.search import index

    index.renew(progress)
