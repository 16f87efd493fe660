from django.apps import AppConfig
from django.contrib.auth.signals import user_logged_in


class AccountsConfig(AppConfig):
    name = "accounts"

    def ready(self) -> None:
        from accounts.operator import link_to_token_owner

        user_logged_in.connect(link_to_token_owner)
