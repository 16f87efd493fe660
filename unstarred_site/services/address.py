import socket
from argparse import ArgumentParser
from dataclasses import dataclass
from errno import EADDRINUSE

from django.conf import settings

from catalog.errors import Refusal


@dataclass(frozen=True)
class Address:
    """Where the web server listens."""

    host: str
    port: int

    @staticmethod
    def add_arguments(parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="The web server's address (default: %(default)s).")
        parser.add_argument("--port", default=8000, type=int, help="Its port (default: %(default)s).")

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"

    @property
    def is_loopback(self) -> bool:
        return self.host in ("127.0.0.1", "::1", "localhost")

    @property
    def reachable(self) -> "Address":
        """The same server as a client on this machine would name it."""
        return Address({"0.0.0.0": "127.0.0.1", "::": "::1"}.get(self.host, self.host), self.port)

    @property
    def url(self) -> str:
        return f"http://{self.reachable}"

    def record(self) -> None:
        """For the commands that print links."""
        (settings.HOME / "address").write_text(self.url)

    def require_free(self) -> None:
        if not 0 < self.port < 2**16:
            raise Refusal(f"--port must be from 1 to 65535, not {self.port}.")
        try:
            family = socket.AF_INET6 if ":" in self.host else socket.AF_INET
            socket.create_server((self.host, self.port), family=family).close()
        except OSError as error:
            if error.errno == EADDRINUSE:
                raise Refusal(f"Port {self.port} is taken. Choose another with --port.") from None
            raise Refusal(f"The web server can't listen on {self}: {error.strerror}.") from None


def site_url() -> str:
    """The public address, or else the one at which this home's web server last listened."""
    recorded = settings.HOME / "address"
    return settings.PUBLIC_URL or (recorded.read_text() if recorded.exists() else Address("127.0.0.1", 8000).url)
