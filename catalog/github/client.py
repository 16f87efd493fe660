"""The calls that the site makes to GitHub's API. Each raises a GitHubError or returns plain records."""

import base64
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import parse_qs, quote, urlsplit

from django.core.cache import cache

from catalog.github import graphql, records
from catalog.github.credentials import ANONYMOUS, Credential, oauth_app, site_credential, site_token
from catalog.github.errors import BadCredentials, NotFound, Unavailable
from catalog.github.records import PAGE_SIZE, Person, RepoDetails, StarPage
from catalog.strings import clean

if TYPE_CHECKING:
    from httpx import Response

T = TypeVar("T")
MAX_README = 100_000
OWNER_SECONDS = 30 * 24 * 3600


@dataclass(frozen=True)
class Client:
    credential: Credential
    reserve: float = 0  # The share of the quota to leave for those who are waiting at a page.
    timeout: float = 15  # Seconds.
    fallback: Credential | None = None  # For when GitHub rejects the first.

    def me(self) -> Person:
        return self._get("/user", records.person)

    def person(self, login: str) -> Person:
        return self._get(f"/users/{_part(login)}", records.person)

    def person_by_id(self, github_id: int) -> Person:
        return self._get(f"/user/{github_id}", records.person)

    def following(self, login: str) -> list[Person]:
        path = f"/users/{_part(login)}/following?per_page={PAGE_SIZE}"
        return self._get(path, lambda entries: [records.person(entry) for entry in entries])

    def own_repos(self, login: str) -> list[RepoDetails]:
        """The hundred most recently pushed."""
        return self._get(f"/users/{_part(login)}/repos?type=owner&sort=pushed&per_page={PAGE_SIZE}", records.repos)

    def sees_stars(self, login: str) -> bool:
        return self._get(f"/users/{_part(login)}/starred?per_page=1", lambda entries: bool(records.stars(entries)))

    def stars(self, login: str, page: str = "", etag: str = "") -> StarPage | None:
        """The first page, or the one that an earlier page named. None if it hasn't changed since `etag`."""
        headers = {"Accept": "application/vnd.github.star+json"} | ({"If-None-Match": etag} if etag else {})
        response = self._send("GET", page or f"/users/{_part(login)}/starred?per_page={PAGE_SIZE}", headers=headers)
        return None if response.status_code == 304 else _parse(response, lambda body: _star_page(response, body))

    def repo(self, full_name: str, github_id: int | None = None) -> RepoDetails:
        details = self._get(f"/repositories/{github_id}" if github_id else f"/repos/{quote(full_name)}", records.repo)
        if details is None:
            raise NotFound(f"{full_name} is private.")
        return details

    def repos(self, full_names: Sequence[str]) -> dict[str, RepoDetails | None]:
        """Up to 50, for one point. It needs a token or an app."""
        response = self._send("POST", "/graphql", json={"query": graphql.query(full_names)})
        return _parse(response, lambda body: graphql.answers(full_names, body))

    def readme(self, full_name: str) -> str:
        """Empty if there is none."""
        try:
            content = self._get(f"/repos/{quote(full_name)}/readme", lambda body: base64.b64decode(body["content"]))
        except NotFound:
            return ""
        return clean(content.decode(errors="replace"))[:MAX_README]

    def recent_starrers(self, full_name: str) -> list[Person]:
        return self._get(f"/repos/{quote(full_name)}/events?per_page={PAGE_SIZE}", records.starrers)

    def search(self, query: str) -> list[RepoDetails]:
        """The hundred most starred matches."""
        path = f"/search/repositories?q={_part(query)}&sort=stars&per_page={PAGE_SIZE}"
        return self._get(path, lambda body: records.repos(body["items"]))

    def revoke(self, token: str) -> None:
        """Withdraw a person's grant to the OAuth app that this client speaks as."""
        self._send("DELETE", f"/applications/{_part(self.credential.client_id)}/grant", json={"access_token": token})

    def _get(self, path: str, parse: Callable[[Any], T]) -> T:
        return _parse(self._send("GET", path), parse)

    def _send(self, method: str, path: str, **options: Any) -> "Response":
        from catalog.github.transport import send  # githubkit takes half a second to import.

        try:
            return send(self.credential, self.reserve, method, path, self.timeout, **options)
        except BadCredentials:
            if not self.fallback or self.fallback == self.credential:
                raise
            return send(self.fallback, self.reserve, method, path, self.timeout, **options)


def site_client(reserve: float = 0) -> Client:
    return Client(site_credential(), reserve, fallback=oauth_app())


def public_client(github_id: int | None, reserve: float = 0) -> Client:
    """Sees of this person only what anybody sees. GITHUB_TOKEN sees more of its own owner."""
    owner = token_owner()
    return Client(oauth_app() or ANONYMOUS, reserve) if owner and owner.id == github_id else site_client(reserve)


def token_owner() -> Person | None:
    if not (token := site_token()):
        return None
    try:
        return cache.get_or_set(f"owner:{token.name.replace(' ', ':')}", Client(token).me, OWNER_SECONDS)
    except BadCredentials:
        if site_token():
            raise
        return None  # The OAuth app has taken its place.


def _part(text: str) -> str:
    return quote(text, safe="")


def _parse(response: "Response", parse: Callable[[Any], T]) -> T:
    try:
        return parse(response.json())
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise Unavailable("GitHub's reply was cut short or made no sense.") from error


def _star_page(response: "Response", entries: list[records.Json]) -> StarPage:
    from catalog.github.transport import local_path

    if not isinstance(entries, list):
        raise TypeError("A page of stars is a list.")
    links = {relation: link["url"] for relation, link in response.links.items()}
    return StarPage(
        stars=records.stars(entries),
        entries=len(entries),
        next_page=local_path(links["next"]) if "next" in links else "",
        pages=int(parse_qs(urlsplit(links.get("last", "")).query).get("page", ["0"])[0]),
        etag=response.headers.get("etag", "")[:200],
    )
