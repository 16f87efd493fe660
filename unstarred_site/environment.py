"""Where settings come from, and the folder that holds all stored state."""

import os
import secrets
from pathlib import Path
from typing import Any

import environ
from django.core.exceptions import ImproperlyConfigured
from dotenv.parser import parse_stream
from filelock import FileLock
from platformdirs import user_data_path

from catalog.output import replacing

PACKAGE = Path(__file__).resolve().parent
CHECKOUT = PACKAGE.parent if (PACKAGE.parent / "manage.py").exists() else None
FALSE_STRINGS = ("false", "off", "n", "no", "0")


class Env(environ.Env):
    """An empty variable counts as unset, and a malformed one is refused by name."""

    def get_value(self, var: str, cast: Any = None, default: Any = environ.Env.NOTSET, **options: Any) -> Any:
        text = os.environ.get(var, "").strip()
        if not text:
            return default
        try:
            if cast is bool and text.lower() not in (*self.BOOLEAN_TRUE_STRINGS, *FALSE_STRINGS):
                raise ValueError
            value = {int: int, float: float}.get(cast, lambda text: self.parse_value(text, cast))(text)
            if cast in (int, float) and not 0 <= value < float("inf"):
                raise ValueError
        except ValueError:
            kinds = {bool: "true or false", int: "a whole number, 0 or more", float: "a number, 0 or more"}
            raise ImproperlyConfigured(f"{var} must be {kinds.get(cast, 'well-formed')}, not {text!r}.") from None
        return value


env = Env()


def load_dotenv() -> None:
    """The environment comes first, then ./.env, then the checkout's."""
    if not env.bool("UNSTARRED_READ_DOTENV", True):
        return
    for folder in filter(None, (Path(), CHECKOUT)):
        values = _read_dotenv((folder / ".env").absolute())
        os.environ.update({name: value for name, value in values.items() if value and not env.str(name, "")})


def _read_dotenv(file: Path) -> dict[str, str]:
    """A line that was skipped would leave its setting at the default, unnoticed."""
    try:
        with file.open(encoding="utf-8-sig") as text:
            lines = list(parse_stream(text))
    except (FileNotFoundError, IsADirectoryError):
        return {}
    except UnicodeDecodeError:
        raise ImproperlyConfigured(f"Save {file} as UTF-8.") from None
    for line in lines:
        if line.error or (line.key and line.value is None):
            blank_lines = line.original.string.removesuffix(line.original.string.lstrip()).count("\n")
            raise ImproperlyConfigured(f"{file}, line {line.original.line + blank_lines}: write it as NAME=value.")
    return {line.key: line.value for line in lines if line.key and line.value is not None}


def home() -> Path:
    return Path(env.str("UNSTARRED_HOME", str(user_data_path("unstarred")))).expanduser().absolute()


def secret_key() -> str:
    file = home() / "secret_key"
    return env.str("SECRET_KEY", "") or (file.read_text().strip() if file.exists() else "")


def prepare_home() -> Path:
    home().mkdir(parents=True, exist_ok=True, mode=0o700)
    with FileLock(home() / "secret_key.lock"):
        if not secret_key():
            store_secret_key(secrets.token_urlsafe(50))
    return home()


def store_secret_key(key: str) -> None:
    with replacing(home() / "secret_key", 0o600) as draft:
        draft.write_text(key)
