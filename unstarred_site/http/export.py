"""Everything that the site holds on a person."""

from typing import Any

from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.http import require_safe

import accounts.export
import librarian.export
import recommender.feedback.export
import unstarred_site.api.export
from accounts.access import personal

SHARES = (
    accounts.export.sections,
    recommender.feedback.export.sections,
    librarian.export.sections,
    unstarred_site.api.export.sections,
)


def export(user: User) -> dict[str, Any]:
    return dict(sorted(section for share in SHARES for section in share(user).items()))


@require_safe
@personal
def download(request: HttpRequest, user: User) -> HttpResponse:
    headers = {"Content-Disposition": 'attachment; filename="unstarred.json"'}
    return JsonResponse(export(user), json_dumps_params={"indent": 1}, headers=headers)
