"""Settings that name other machines, checked and turned into what Django and its libraries expect."""

from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from django.core.exceptions import ImproperlyConfigured

from unstarred_site.environment import env


def url(name: str, default: str = "", schemes: tuple[str, ...] = ("https", "http")) -> str:
    """The value is left out of the message, since it may hold a password."""
    value = env.str(name, default).rstrip("/")
    try:
        parts = urlsplit(value)
        if value and (parts.scheme not in schemes or parts.port == 0 or ("http" in schemes and not parts.hostname)):
            raise ValueError
    except ValueError:
        raise ImproperlyConfigured(f"{name} must be an address that begins {schemes[0]}://.") from None
    return value


def database() -> dict[str, Any]:
    config = env.db_url_config(url("DATABASE_URL", "postgres:///unset", ("postgres", "postgresql")))
    options = {"connect_timeout": 5, **config.get("OPTIONS", {})}
    return {**config, "OPTIONS": options, "CONN_MAX_AGE": 60, "CONN_HEALTH_CHECKS": True}


def model_storage(default: Path) -> dict[str, Any]:
    place = env.str("UNSTARRED_MODELS", str(default))
    if "://" not in place:
        location = Path(place).expanduser().absolute()
        return {"BACKEND": "django.core.files.storage.FileSystemStorage", "OPTIONS": {"location": location}}
    bucket = urlsplit(url("UNSTARRED_MODELS", schemes=("s3",)))
    _require("storages", "UNSTARRED_MODELS", "django-storages[s3]")
    options = {"bucket_name": bucket.netloc, "location": bucket.path.strip("/")}
    return {"BACKEND": "storages.backends.s3.S3Storage", "OPTIONS": options}


def broker() -> dict[str, Any]:
    if not (redis := url("REDIS_URL", schemes=("redis", "rediss", "unix"))):
        return {"orm": "default"}
    _require("redis", "REDIS_URL", "redis")
    return {"redis": redis}


def _require(module: str, setting: str, package: str) -> None:
    if not find_spec(module):
        raise ImproperlyConfigured(f"{setting} needs one more package: pip install '{package}'")
