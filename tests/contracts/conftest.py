"""What the site assumes of GitHub and Anthropic, asked of the stand-ins, or with `--live` of the real services.

A live test is skipped unless its keys are in the environment or in .env. docs/setup.md lists them.
"""

import os
from dataclasses import dataclass
from unittest.mock import patch

import pytest

from catalog.github.client import Client
from catalog.github.credentials import Credential
from unstarred_site import environment

REPO = "octocat/Hello-World"
REAL = {
    "GITHUB_URL": "https://github.com",
    "GITHUB_API_URL": "https://api.github.com",
    "ANTHROPIC_BASE_URL": "https://api.anthropic.com",
}


@dataclass(frozen=True)
class PrivateProfile:
    login: str
    client: Client


@pytest.fixture
def live(request):
    return request.config.getoption("live")


@pytest.fixture
def given(db, settings):
    """Returns the operator's value of a variable, and skips the test without it. Only live fixtures use this."""
    with patch.dict(os.environ, settings.GIVEN_ENVIRONMENT, clear=True):
        environment.load_dotenv()
        values = {name: value for name, value in os.environ.items() if value}
    for name, default in (REAL | {"ANTHROPIC_WORKSPACE_ID": ""}).items():
        setattr(settings, name, values.get(name, default).rstrip("/"))
    for name in ("CLAUDE_CHAT_MODEL", "CLAUDE_FINGERPRINT_MODEL"):
        setattr(settings, name, values.get(f"UNSTARRED_{name}", getattr(settings, name)))
    return lambda name: values.get(name) or pytest.skip(f"{name} is not set.")


def fill(github):
    """With the examples that the real GitHub has too."""
    github.person("octocat", [github.repo(REPO, readme="Hello World!"), github.repo("octocat/Spoon-Knife")])
    return github.person("recluse", 3, private=True)


@pytest.fixture
def with_token(request, live, settings):
    if live:
        settings.GITHUB_TOKEN = request.getfixturevalue("given")("GITHUB_TOKEN")
    else:
        request.getfixturevalue("token_owner")
        fill(request.getfixturevalue("github"))


@pytest.fixture
def with_app(request, live, settings):
    if live:
        for name in ("GITHUB_CLIENT_ID", "GITHUB_CLIENT_SECRET"):
            setattr(settings, name, request.getfixturevalue("given")(name))
    else:
        request.getfixturevalue("oauth_app")
        fill(request.getfixturevalue("github"))


@pytest.fixture
def private_profile(request, live):
    if live:
        token = request.getfixturevalue("given")("PRIVATE_PROFILE_TOKEN")
    else:
        github = request.getfixturevalue("github")
        token = github.token_for(fill(github))
    client = Client(Credential("a private profile's token", token))
    return PrivateProfile(client.me().login, client)


@pytest.fixture
def with_key(request, live, db, settings):
    """The stand-in, which has to be told what to answer, or None."""
    if live:
        settings.ANTHROPIC_API_KEY = request.getfixturevalue("given")("ANTHROPIC_API_KEY")
        return None
    return request.getfixturevalue("claude")
