from django.apps import AppConfig
from django.contrib.auth.signals import user_logged_in


class LibrarianConfig(AppConfig):
    name = "librarian"

    def ready(self) -> None:
        from librarian.chat.access import adopt  # noqa: PLC0415  Models can't be imported before now.

        user_logged_in.connect(adopt)  # Every way of signing in sends it, from rooms that can't call this one.
