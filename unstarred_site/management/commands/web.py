from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand

from unstarred_site.services import web
from unstarred_site.services.address import Address
from unstarred_site.services.secret import require_shared_secret


class Command(BaseCommand):
    help = "Run only the web server."

    def add_arguments(self, parser: ArgumentParser) -> None:
        Address.add_arguments(parser)

    def handle(self, host: str, port: int, **options: Any) -> None:
        address = Address(host, port)
        address.require_free()
        require_shared_secret()
        address.record()
        web.serve(address)
