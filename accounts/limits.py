"""Limits on what one address may do, counted where every process can see them."""

from contextlib import suppress
from ipaddress import IPv6Address, ip_network

from django.core.cache import cache
from django.utils import timezone
from django.utils.crypto import salted_hmac


def pseudonym(caller: str) -> str:
    """What a limit stores in place of an address or other name."""
    with suppress(ValueError):  # One IPv6 subscriber has a whole /64.
        caller = str(IPv6Address(caller).ipv4_mapped or ip_network(f"{caller}/64", strict=False))
    return salted_hmac("lookups", caller).hexdigest()


def allow(action: str, client_ip: str | None, per_hour: int) -> bool:
    """Count one more, unless this address has had its share of the hour. Commands have no address, and no limit."""
    if not client_ip:
        return True
    key = f"{action}:{timezone.now():%d-%H}:{pseudonym(client_ip)}"
    slots = {f"{key}:{number}" for number in range(per_hour)}  # Of the cache's operations, only `add` is atomic.
    return any(cache.add(slot, True, 3600) for slot in slots - cache.get_many(slots).keys())
