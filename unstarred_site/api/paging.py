from rest_framework.request import Request
from rest_framework.utils.urls import replace_query_param


def next_page(request: Request, page: int, more: bool) -> str | None:
    return replace_query_param(request.build_absolute_uri(), "page", page + 1) if more else None
