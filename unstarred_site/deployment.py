"""Settings that name other machines, checked and turned into what Django and its libraries expect."""

import re
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from django.core.exceptions import ImproperlyConfigured
from django.http.request import split_domain_port

from unstarred_site.environment import FALSE_STRINGS, env

LOCAL_HOSTS = ["localhost", "127.0.0.1", "[::1]"]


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


def path_prefix(public_url: str) -> str:
    parts = urlsplit(public_url)
    if parts.query or parts.fragment or parts.username or not re.fullmatch(r"(/[\w~-][\w.~-]*)*", parts.path, re.ASCII):
        raise ImproperlyConfigured(
            "UNSTARRED_URL may have only a port and a plain path, as in http://nas.lan:8480/stars."
        )
    return parts.path


def hosts_and_origins(public_url: str) -> tuple[list[str], list[str]]:
    """The names that the site answers to, and the origins that its forms may come from."""
    public = urlsplit(public_url)
    hosts, origins = list(LOCAL_HOSTS), []
    others = env.str("UNSTARRED_HOSTS", "").replace(",", " ").split()
    if others and not public_url:
        raise ImproperlyConfigured("UNSTARRED_HOSTS adds names to UNSTARRED_URL, so set that too.")
    for entry in filter(None, [public.netloc, *others]):
        name, port = split_domain_port(entry)
        if not name:
            setting = "UNSTARRED_URL" if entry == public.netloc else "UNSTARRED_HOSTS"
            raise ImproperlyConfigured(f"{setting} must have host names such as nas.lan or 192.168.1.5, not {entry!r}.")
        origin = f"{public.scheme}://{name}:{port or public.port or ''}"
        hosts.append(name)
        origins.append(origin.removesuffix(":").removesuffix(":443" if public.scheme == "https" else ":80"))
    return hosts, origins


def source(name: str, default: str) -> str:
    """The address of a source of data, or nothing if it is turned off."""
    return "" if env.str(name, "").lower() in FALSE_STRINGS else url(name, default)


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
