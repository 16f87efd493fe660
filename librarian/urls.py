from django.urls import path, re_path

from librarian.views import chat, compare, search, stars, typeahead

urlpatterns = [
    path("search", search.search_page, name="search"),
    path("compare", compare.compare_page, name="compare"),
    path("suggest", typeahead.suggest, name="suggest"),
    path("stars", stars.stars_page, name="stars"),
    re_path(r"^stars\.(?P<extension>csv|json|md)$", stars.export, name="download-stars"),
    path("stars/stale", stars.stale, name="stale-stars"),
    path("stars/stale/<int:pk>", stars.instead, name="instead-of-star"),
    path("stars/upload", stars.upload, name="upload-stars"),
    path("stars/upload/delete", stars.remove_upload, name="remove-upload"),
    path("librarian", chat.chat, name="librarian"),
    path("librarian/<uuid:pk>", chat.chat, name="conversation"),
    path("librarian/<uuid:pk>/filters", chat.refine, name="conversation-filters"),
    path("librarian/<uuid:pk>/delete", chat.delete, name="conversation-delete"),
    path("librarian/answers/<int:pk>", chat.stream, name="answer-stream"),
]
