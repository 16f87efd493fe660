from django.conf import settings

from unstarred_site.operations import ownership


def require_shared_secret() -> None:
    """A machine with a key of its own would reject the others' sessions and silently drop their tasks."""
    ownership.require_key(settings.SECRET_KEY)
    ownership.mark_key(settings.SECRET_KEY, replace=True)
