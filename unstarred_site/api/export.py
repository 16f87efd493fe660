from typing import Any

from django.contrib.auth.models import User

from accounts.export import section


@section("api_tokens")
def _tokens(user: User) -> list[Any]:
    return list(user.api_tokens.order_by("created_at").values("name", "created_at", "used_on"))
