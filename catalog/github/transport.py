"""One request to GitHub's API: within quota, to no other host, and with its failures named."""

import re
import ssl
from contextlib import suppress
from datetime import timedelta
from functools import cache
from typing import Any

import httpx
from django.conf import settings
from githubkit import GitHubCore, OAuthAppAuthStrategy
from githubkit.exception import GitHubException, RequestError, RequestFailed
from githubkit.typing import RetryOption

from catalog.github import quota
from catalog.github.credentials import Credential, note_rejection
from catalog.github.errors import BadCredentials, Forbidden, NotFound, Unavailable
from catalog.strings import quotation

API_VERSION = "2026-03-10"
RESOURCES = {"search": "search", "graphql": "graphql"}  # By the start of the path. The rest is "core".


def send(
    credential: Credential, reserve: float, method: str, path: str, timeout: float, **options: Any
) -> httpx.Response:
    """A request with a `reserve` is a background one: it waits its turn and leaves that share of the quota."""
    resource = RESOURCES.get(path.split("/")[1], "core")
    allowance = quota.check(credential.name, resource, reserve)
    if reserve:
        quota.wait_for_turn(allowance)
    headers = {"X-GitHub-Api-Version": API_VERSION} | options.pop("headers", {})
    try:
        response = _github(credential, timeout).request(method, path, headers=headers, **options).raw_response
    except RequestFailed as failure:
        response = failure.response.raw_response
    except (RequestError, ValueError) as failure:
        raise Unavailable("GitHub can't be reached just now.") from failure

    status = response.status_code
    spent = resource == "graphql" and re.search(r'"type":\s*"RATE_LIMIT', response.text)  # Its status is 200.
    if spent or status == 429 or (status == 403 and _is_rate_limit(response)):
        raise quota.pause(allowance, response.headers)
    if status == 401:
        words = f"GitHub rejected this site's {credential.name}. It may have expired.{_its_words(response)}"
        note_rejection(credential, words)
        raise BadCredentials(words)
    quota.record(allowance, response.headers)
    if status in (404, 410, 451) or (status == 403 and "access blocked" in response.text):
        raise NotFound("GitHub doesn't have that, or no longer shows it.")
    if response.is_error:
        raise (Forbidden if response.is_client_error else Unavailable)(
            f"GitHub answered with error {status}.{_its_words(response)}"
        )
    if resource == "graphql" and not re.search(r'"data":\s*\{', response.text):
        raise Unavailable(f"GitHub's GraphQL gave no data.{_its_words(response)}")
    return response


def local_path(url: str) -> str:
    """The part of `url` after the API's address. Any other address is refused, so that no token is sent there."""
    api, target = httpx.URL(settings.GITHUB_API_URL + "/"), httpx.URL(url)
    if (target.scheme, target.netloc) != (api.scheme, api.netloc) or not target.raw_path.startswith(api.raw_path):
        raise Unavailable("GitHub pointed to an address outside its API.")
    return "/" + target.raw_path.removeprefix(api.raw_path).decode()


def _github(credential: Credential, timeout: float) -> GitHubCore:
    auth: Any = credential.secret or None
    return GitHubCore(
        OAuthAppAuthStrategy(credential.client_id, auth) if credential.client_id else auth,
        base_url=settings.GITHUB_API_URL,
        user_agent="unstarred",
        timeout=httpx.Timeout(timeout, connect=timeout / 3),
        ssl_verify=_certificates(),
        http_cache=False,
        auto_retry=_retry_server_error_once,
        event_hooks={"request": [lambda request: local_path(str(request.url))]},  # Sees redirects too.
    )


@cache
def _certificates() -> ssl.SSLContext:
    return httpx.create_ssl_context()


def _retry_server_error_once(error: GitHubException, retries: int) -> RetryOption:
    again = not retries and isinstance(error, RequestFailed) and error.response.status_code >= 500
    return RetryOption(again, timedelta(milliseconds=200))


def _its_words(response: httpx.Response) -> str:
    with suppress(ValueError):
        match response.json():
            case {"message": words} | {"errors": [{"message": words}, *_]}:
                return quotation("It says", words)
    return ""


def _is_rate_limit(response: httpx.Response) -> bool:
    spent = response.headers.get("x-ratelimit-remaining") == "0"
    return spent or "retry-after" in response.headers or bool(re.search("rate limit", response.text, re.IGNORECASE))
