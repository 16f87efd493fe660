from django.conf import settings
from django.core.cache import cache
from django.utils.crypto import salted_hmac

from catalog.errors import Refusal
from unstarred_site.environment import env


def require_shared_secret() -> None:
    """A machine with a generated key of its own would reject the others' sessions and silently drop their tasks.

    A key that the operator has set is taken as meant, so that it can be replaced.
    """
    mark = salted_hmac(__name__, "", settings.SECRET_KEY, algorithm="sha256").hexdigest()
    if env.str("SECRET_KEY", ""):
        cache.set("secret-key-mark", mark, None)
    elif cache.get_or_set("secret-key-mark", mark, None) != mark:
        raise Refusal(
            "This database is in use with another secret key. Set SECRET_KEY to the same value on every machine: "
            "a generated one is in the file secret_key in the first machine's UNSTARRED_HOME."
        )
