from argparse import ArgumentParser
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.core.management import BaseCommand
from filelock import FileLock, Timeout

from catalog.errors import Refusal
from unstarred_site.http import operator_link
from unstarred_site.services.address import Address
from unstarred_site.services.secret import require_shared_secret
from unstarred_site.services.supervisor import supervise


class Command(BaseCommand):
    help = "Run the database, the web server and the workers until Ctrl-C."

    def add_arguments(self, parser: ArgumentParser) -> None:
        Address.add_arguments(parser)

    def handle(self, host: str, port: int, **options: Any) -> None:
        address = Address(host, port)
        address.require_free()
        require_shared_secret()
        try:
            with FileLock(settings.HOME / "up.lock", timeout=0):
                supervise(address, on_ready=lambda: self._announce(address))
        except Timeout:
            raise Refusal(f"A site is already running from {settings.HOME}.") from None

    def _announce(self, address: Address) -> None:
        self.stdout.write(f"unstarred is at {settings.PUBLIC_URL or address.url}")
        if address.is_loopback and not settings.PUBLIC_URL:
            self.stdout.write(f"Sign in as its admin, once: {operator_link.new_link(address.url)}")
        elif not settings.PUBLIC_URL:
            self.stdout.write("It answers only to localhost until UNSTARRED_URL gives its public address.")
        else:
            if address.is_loopback:
                port = urlsplit(settings.PUBLIC_URL).port or 80
                without = f" Without one, add --host 0.0.0.0 --port {port}." * settings.PUBLIC_URL.startswith("http:")
                self.stdout.write(f"It listens at {address}, for a proxy on this machine.{without}")
            self.stdout.write("“unstarred operator_link” prints a link that signs you in as its admin.")
        self.stdout.write(f"Data and logs are in {settings.HOME}. Ctrl-C stops everything.")
        self.stdout.flush()
