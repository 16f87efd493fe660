from typing import Any

from django.contrib.auth.models import User


def sections(user: User) -> dict[str, Any]:
    return {"api_tokens": list(user.api_tokens.order_by("created_at").values("name", "created_at", "used_on"))}
