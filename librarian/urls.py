from django.urls import path

from librarian.views import chat, compare, search, typeahead

urlpatterns = [
    path("search", search.search_page, name="search"),
    path("compare", compare.compare_page, name="compare"),
    path("suggest", typeahead.suggest, name="suggest"),
    path("librarian", chat.chat, name="librarian"),
    path("librarian/<uuid:pk>", chat.chat, name="conversation"),
    path("librarian/<uuid:pk>/filters", chat.refine, name="conversation-filters"),
    path("librarian/<uuid:pk>/delete", chat.delete, name="conversation-delete"),
    path("librarian/answers/<int:pk>", chat.stream, name="answer-stream"),
]
