"""The GraphQL query that reads many repos at once, and its reply as records."""

import json
from collections.abc import Sequence
from dataclasses import replace

from catalog.github import records
from catalog.github.records import Json, RepoDetails

FRAGMENT = """fragment details on Repository {
  databaseId nameWithOwner isPrivate description primaryLanguage { name } createdAt pushedAt
  stargazerCount forkCount diskUsage isArchived isFork licenseInfo { spdxId } latestRelease { tagName publishedAt }
  repositoryTopics(first: 20) { nodes { topic { name } } }
}"""
REST_NAMES = {
    "databaseId": "id",
    "nameWithOwner": "full_name",
    "isPrivate": "private",
    "description": "description",
    "createdAt": "created_at",
    "pushedAt": "pushed_at",
    "stargazerCount": "stargazers_count",
    "forkCount": "forks_count",
    "diskUsage": "size",
    "isArchived": "archived",
    "isFork": "fork",
}


def query(full_names: Sequence[str]) -> str:
    parts = (map(json.dumps, full_name.split("/", 1)) for full_name in full_names)
    fields = (
        f"r{n}: repository(owner: {owner}, name: {name}) {{ ...details }}" for n, (owner, name) in enumerate(parts)
    )
    return "query {\n" + "\n".join(fields) + "\n}\n" + FRAGMENT


def answers(full_names: Sequence[str], body: Json) -> dict[str, RepoDetails | None]:
    """None for a repo that is gone or private. One that failed for any other reason is left out."""
    missing = [error.get("path") for error in body.get("errors") or () if error.get("type") == "NOT_FOUND"]
    nodes = {name: (body["data"].get(f"r{n}"), [f"r{n}"] in missing) for n, name in enumerate(full_names)}
    return {name: _repo(node) if node else None for name, (node, is_missing) in nodes.items() if node or is_missing}


def _repo(node: Json) -> RepoDetails | None:
    topics = (node.get("repositoryTopics") or {}).get("nodes") or ()
    details = records.repo(
        {rest: node.get(name) for name, rest in REST_NAMES.items()}
        | {
            "language": (node.get("primaryLanguage") or {}).get("name"),
            "topics": [each["topic"]["name"] for each in topics if each],
            "license": {"spdx_id": (node.get("licenseInfo") or {}).get("spdxId")},
        }
    )
    latest = node.get("latestRelease") or {}
    return details and replace(details, release=records.release(latest.get("tagName"), latest.get("publishedAt")))
