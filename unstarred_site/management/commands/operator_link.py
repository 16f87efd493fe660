from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand

from unstarred_site.http import operator_link
from unstarred_site.services.address import Address


class Command(BaseCommand):
    help = "Print a one-time link that signs you in as the site's admin."

    def add_arguments(self, parser: ArgumentParser) -> None:
        Address.add_arguments(parser)

    def handle(self, host: str, port: int, **options: Any) -> str:
        return operator_link.new_link(settings.PUBLIC_URL or Address(host, port).url)
