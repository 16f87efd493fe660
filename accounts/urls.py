from django.contrib.auth.views import LogoutView
from django.urls import include, path
from social_django import views as social

from accounts import views

# Only the two ends of a sign-in. The library's other views would let an account be cut off from its owner.
oauth = [
    path("login/<str:backend>/", social.auth, name="begin"),
    path("complete/<str:backend>/", views.complete_sign_in, name="complete"),
]

urlpatterns = [
    path("", include((oauth, "social"))),
    path("sign-in", views.sign_in, name="sign-in"),
    path("sign-out", LogoutView.as_view(next_page="home"), name="sign-out"),
    path("account", views.account, name="account"),
    path("account/sync", views.sync_status, name="sync-status"),
    path("account/sync/now", views.sync_now, name="sync-now"),
    path("account/login", views.link, name="account-link"),
    path("account/rejoin", views.rejoin, name="account-rejoin"),
    path("account/delete", views.delete, name="account-delete"),
]
