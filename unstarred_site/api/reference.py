"""The OpenAPI description, and the same arranged for a page. Swagger UI would fail the site's accessibility checks."""

from collections import defaultdict
from functools import cache
from threading import Lock
from typing import Any

from django.conf import settings
from drf_spectacular.generators import SchemaGenerator

Schema = dict[str, Any]
_generating = Lock()  # The generator keeps state on classes, and fails in two threads at once.


def description() -> Schema:
    return _generated() | {"servers": [{"url": settings.FORCE_SCRIPT_NAME or "/"}]}


@cache
def _generated() -> Schema:
    with _generating:
        return SchemaGenerator().get_schema(public=True)


def calls() -> dict[str, list[Schema]]:
    """By tag."""
    grouped = defaultdict(list)
    for path, operations in description()["paths"].items():
        for method, operation in operations.items():
            answer = operation["responses"].get("200")
            grouped[operation["tags"][0]].append(
                operation
                | {
                    "method": method.upper(),
                    "path": f"{settings.FORCE_SCRIPT_NAME}{path}",
                    "private": {} not in operation["security"],
                    "answer": answer and _in_words(answer["content"]["application/json"]["schema"]),
                }
            )
    return dict(grouped)


def shapes() -> dict[str, list[tuple[str, str, str]]]:
    """Each kind of object, with the name, type and meaning of its fields."""
    return {
        name: [(key, _in_words(field), field.get("description", "")) for key, field in shape["properties"].items()]
        for name, shape in description()["components"]["schemas"].items()
    }


def _in_words(schema: Schema) -> str:
    match schema:
        case {"$ref": address}:
            return address.rpartition("/")[2]
        case {"items": items}:
            return f"list of {_in_words(items)}"
        case {"anyOf": options} | {"oneOf": options} | {"allOf": options}:
            return " or ".join(map(_in_words, options))
        case {"enum": words} | {"type": list(words)}:
            return " or ".join(words)
    return schema["type"]
