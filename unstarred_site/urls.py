from django.contrib import admin
from django.urls import include, path

from unstarred_site.http import checklist, export, invitations, operator_link

urlpatterns = [
    path("operator/<slug:token>", operator_link.sign_in, name="operator"),
    path("invitation/<int:key>/<slug:token>", invitations.accept, name="invitation"),
    path("account/friends", invitations.friends, name="friends"),
    path("account/device", invitations.other_device, name="other-device"),
    path("account/export", export.download, name="account-export"),
    path("", include("accounts.urls")),
    path("admin/login/", operator_link.admin_login, name="admin-login"),
    path("admin/doctor", checklist.check_services, name="doctor"),
    path("admin/", admin.site.urls),
    path("", include("librarian.dossier.urls")),  # Before the shelves, which take any path under /u/.
    path("", include("recommender.urls")),
    path("", include("librarian.urls")),
    path("", include("unstarred_site.api.urls")),
]

handler400 = "unstarred_site.http.errors.bad_request"
handler403 = "unstarred_site.http.errors.forbidden"
handler404 = "unstarred_site.http.errors.not_found"
handler500 = "unstarred_site.http.errors.server_error"
