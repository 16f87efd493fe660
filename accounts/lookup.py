from catalog.errors import Refusal
from catalog.models import Starrer


class LookupFailed(Refusal):
    status = 404


def find_starrer(text: str, client_ip: str | None = None) -> Starrer:
    login = text.strip().rstrip("/").rpartition("/")[2].removeprefix("@")
    if starrer := Starrer.objects.public().named(login).first():
        return starrer
    raise LookupFailed(f"Nobody here is called {login}.")
