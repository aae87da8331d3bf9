"""Connects only to public IP addresses, and to networks that a setting allows."""

import socket
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address
from itertools import zip_longest

Network = IPv4Network | IPv6Network
Resolver = Callable[[str, int], list[tuple[str, int]]]

_GLOBAL_UNICAST = IPv6Network("2000::/3")
_NAT64 = IPv6Network("64:ff9b::/96")
# Older Pythons count parts of these as global.
_SPECIAL = (IPv4Network("192.0.0.0/24"), IPv6Network("2001::/23"), IPv6Network("3fff::/20"))
_FALLBACK_TIMEOUT_S = 3

# A lookup cannot be interrupted, so it runs where it can be abandoned.
_lookups = ThreadPoolExecutor(max_workers=256, thread_name_prefix="dns")


class PrivateAddress(Exception):
    """Raised with the address, when a host has none that may be connected to."""


def is_allowed(address: str, allowed: Sequence[Network] = ()) -> bool:
    """Tell whether an IP address is public, or is in one of the `allowed` networks."""
    ip = ip_address(address)
    if isinstance(ip, IPv6Address):
        ip = _embedded_ipv4(ip) or ip
    if any(ip in network for network in allowed):
        return True
    if any(ip in network for network in _SPECIAL):
        return False
    if ip.version == 4:
        return ip.is_global and not ip.is_multicast
    return ip.is_global and ip in _GLOBAL_UNICAST


def _embedded_ipv4(ip: IPv6Address) -> IPv4Address | None:
    """Return the IPv4 address that some forms of IPv6 address lead to."""
    if ip in _NAT64:
        return IPv4Address(int(ip) & 0xFFFFFFFF)
    return ip.ipv4_mapped or ip.sixtofour


def is_private_literal(host: str, allowed: Sequence[Network] = ()) -> bool:
    """Tell whether a URL's host is itself an IP address that may not be connected to."""
    try:
        literal = host.strip("[]") if ":" in host else socket.inet_ntoa(socket.inet_aton(host))
        return not is_allowed(literal, allowed)
    except (OSError, ValueError):
        return False


def system_resolver(host: str, port: int) -> list[tuple[str, int]]:
    """Return the (address, port) pairs that the system's DNS gives for a host."""
    found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    return [(str(address[0]), port) for *_, address in found]


@dataclass(frozen=True)
class Dialer:
    """Resolves a host once and connects to the address that it checked, against DNS rebinding."""

    allowed: Sequence[Network] = ()
    resolve: Resolver = system_resolver

    def connect(self, host: str, port: int, timeout_s: float) -> socket.socket:
        """Connect to the first allowed address that answers, or raise PrivateAddress or OSError."""
        give_up_at = time.monotonic() + timeout_s
        found = _lookups.submit(self.resolve, host, port).result(timeout_s)
        usable = [address for address in found if is_allowed(address[0], self.allowed)]
        if not usable:
            raise PrivateAddress(found[0][0])

        def left_s() -> float:
            return max(give_up_at - time.monotonic(), 0.01)

        *others, last = _interleave_families(usable)
        for address in others:
            try:
                return socket.create_connection(address, min(left_s() / 3, _FALLBACK_TIMEOUT_S))
            except OSError:
                continue
        return socket.create_connection(last, left_s())


def _interleave_families(addresses: list[tuple[str, int]]) -> list[tuple[str, int]]:
    """Alternate IPv4 with IPv6, since many sites list IPv6 addresses that do not answer."""
    ipv4 = [address for address in addresses if ":" not in address[0]]
    ipv6 = [address for address in addresses if ":" in address[0]]
    return [address for pair in zip_longest(ipv4, ipv6) for address in pair if address]
