from collections.abc import Callable, Iterator
from functools import partial

from django.conf import settings

from catalog.errors import Refusal
from catalog.github import credentials
from catalog.github.client import Client, public_client, site_client
from catalog.github.credentials import ANONYMOUS, Credential
from catalog.github.errors import BadCredentials, Forbidden, RateLimited, Unavailable
from catalog.github.witnesses import lately_read
from unstarred_site.doctor.findings import Finding, State, attempt

STARRER, REPO = "octocat", "octocat/Hello-World"  # GitHub's own examples.
NEW_TOKEN = "Make a personal token with no scopes at {}/settings/tokens, put it in GITHUB_TOKEN, and restart."
NEW_SECRET = "Copy GITHUB_CLIENT_ID and a new GITHUB_CLIENT_SECRET from the app's page at {}/settings/developers."


def findings() -> Iterator[Finding]:
    new_token, new_secret = (advice.format(settings.GITHUB_URL) for advice in (NEW_TOKEN, NEW_SECRET))
    token, app = credentials.given_token(), credentials.oauth_app()
    if token:
        yield attempt("GitHub token", partial(_owner, token), partial(_advice, new_token))
    else:
        yield Finding("GitHub token", State.OFF, "GITHUB_TOKEN is not set.")
    if app:
        yield attempt("OAuth app", partial(_accepted, app), partial(_advice, new_secret))
    else:
        yield Finding("OAuth app", State.OFF, "GITHUB_CLIENT_ID and GITHUB_CLIENT_SECRET are not both set.")
    calls: dict[str, Callable[[], str]] = {"Star lists": _stars, "GitHub search": _search, "GraphQL": _graphql}
    for name, call in calls.items():
        if call is _graphql and credentials.site_credential() == ANONYMOUS:
            yield Finding(name, State.OFF, "It needs a token or an OAuth app.")
        else:
            yield attempt(name, call, partial(_advice, new_token if token else new_secret))


def _owner(token: Credential) -> str:
    login = Client(token).me().login
    credentials.note_acceptance(token)
    return f"It is {login}'s."


def _accepted(app: Credential) -> str:
    Client(app).person(STARRER)
    return "Its id and secret are accepted."


def _stars() -> str:
    """Those of somebody who is known to have some, and as a stranger sees them."""
    known = lately_read().first()
    login = known.login if known else STARRER
    page = public_client(known.github_id if known else None).stars(login)
    if not (page and page.stars):
        raise Refusal(f"GitHub shows none of {login}'s stars.")
    return f"{login}'s stars come with their dates."


def _search() -> str:
    if not site_client().search(f"repo:{REPO}"):
        raise Refusal(f"A search for {REPO} found nothing.")
    return f"It finds {REPO}."


def _graphql() -> str:
    if not site_client().repos([REPO]).get(REPO):
        raise Refusal(f"It gave no details of {REPO}.")
    return f"It gives the details of {REPO}."


def _advice(on_credentials: str, refusal: Refusal) -> str:
    match refusal:
        case BadCredentials():
            return on_credentials
        case RateLimited():
            return "Wait until then. Without a token or an OAuth app, a site has 60 requests an hour."
        case Forbidden():
            return "A fine-grained token can be refused where a classic one with no scopes is not."
        case Unavailable():
            return "Check the network and GITHUB_API_URL. Behind a proxy, set HTTPS_PROXY."
    return "If this lasts, GitHub has changed. What is stored is kept, and imported files still work."
