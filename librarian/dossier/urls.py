from django.urls import path

from librarian.dossier import views

urlpatterns = [
    path("dossier", views.own, name="dossier"),
    path("dossier/portrait", views.portrait, name="portrait"),
    path("u/<login>/dossier", views.public, name="public-dossier"),
    path("u/<login>/dossier/", views.public),  # Or the shelves would take it all for a login.
]
