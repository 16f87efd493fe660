"""Everything that the site holds on a person."""

from typing import Any, cast

from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

import accounts.export
import librarian.export
import recommender.feedback.export
import unstarred_site.api.export

SHARES = (
    accounts.export.sections,
    recommender.feedback.export.sections,
    librarian.export.sections,
    unstarred_site.api.export.sections,
)


def export(user: User) -> dict[str, Any]:
    return dict(sorted(section for share in SHARES for section in share(user).items()))


@require_safe
@never_cache
@login_required
def download(request: HttpRequest) -> HttpResponse:
    headers = {"Content-Disposition": 'attachment; filename="unstarred.json"'}
    return JsonResponse(export(cast(User, request.user)), json_dumps_params={"indent": 1}, headers=headers)
