"""As whom the site speaks to GitHub."""

from dataclasses import dataclass, field

from django.conf import settings
from django.utils.crypto import salted_hmac


@dataclass(frozen=True)
class Credential:
    name: str  # Names its quota, and is safe to show.
    secret: str = field(default="", repr=False)  # A token, or with `client_id` the OAuth app's secret.
    client_id: str = ""


ANONYMOUS = Credential("no token")


def site_token() -> Credential | None:
    token = settings.GITHUB_TOKEN
    return Credential(f"GITHUB_TOKEN {_tag(token)}", token) if token else None


def oauth_app() -> Credential | None:
    client_id, secret = settings.GITHUB_CLIENT_ID, settings.GITHUB_CLIENT_SECRET
    return Credential(f"OAuth app {_tag(client_id)}", secret, client_id) if client_id and secret else None


def site_credential() -> Credential:
    return site_token() or oauth_app() or ANONYMOUS


def _tag(text: str) -> str:
    """Tells a new token from the one before, whose quota and owner no longer apply."""
    return salted_hmac("credential", text, algorithm="sha256").hexdigest()[:8]
