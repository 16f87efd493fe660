from django.contrib import admin
from django.urls import include, path

urlpatterns = [
    path("", include("accounts.urls")),
    path("admin/", admin.site.urls),
    path("", include("recommender.urls")),
]

handler400 = "unstarred_site.errors.bad_request"
handler403 = "unstarred_site.errors.forbidden"
handler404 = "unstarred_site.errors.not_found"
handler500 = "unstarred_site.errors.server_error"
