from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand

from unstarred_site.http import operator_link
from unstarred_site.services.address import Address, site_url


class Command(BaseCommand):
    help = "Print a one-time link that signs you in as the site's admin."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="With --port, the address to put in the link.")
        parser.add_argument("--port", type=int, help="By default, that of the running site.")

    def handle(self, host: str, port: int | None, **options: Any) -> str:
        return operator_link.new_link(Address(host, port).url if port and not settings.PUBLIC_URL else site_url())
