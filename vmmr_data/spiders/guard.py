"""Keeps pages from steering the crawler into the user's own network."""

import ipaddress
import socket
from collections.abc import Iterable

from aiohttp import ThreadedResolver
from aiohttp.abc import AbstractResolver, ResolveResult

from vmmr_data.spiders.failures import Refused

# IPv6 ranges whose last 32 bits are an IPv4 address: NAT64, and the old compatible form.
_CARRY_IPV4 = (ipaddress.ip_network("64:ff9b::/96"), ipaddress.ip_network("::/96"))


def is_public(text: str) -> bool:
    """Whether this is an address of the open internet. Odd spellings such as 0177.1 are not."""
    try:
        address = ipaddress.ip_address(text)
    except ValueError:
        return False
    if isinstance(address, ipaddress.IPv6Address):
        if any(address in network for network in _CARRY_IPV4):
            return is_public(str(ipaddress.IPv4Address(address.packed[-4:])))
        if inner := address.ipv4_mapped or address.sixtofour:
            return is_public(str(inner))
        if address.is_site_local:
            return False
    return address.is_global and not (address.is_multicast or address.is_reserved)


def is_numeric(host: str) -> bool:
    """aiohttp connects to such a host without asking its resolver."""
    return ":" in host or host.replace(".", "").isdigit()


class Guard(AbstractResolver):
    """Only hosts that the user named may be private.

    As the connection's own resolver it checks the very addresses that are dialled, so a name
    cannot give one answer to the check and another to the connection.
    """

    def __init__(self, start_hosts: Iterable[str]) -> None:
        self._trusted = set(start_hosts)
        self._resolver = ThreadedResolver()

    def check(self, host: str, addresses: Iterable[str]) -> None:
        host = host.rstrip(".")
        if all(map(is_public, addresses)):
            self._trusted.discard(host)  # a site that was public once may not turn private
        elif host not in self._trusted:
            raise Refused("a private address, and not a host that you named")

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_UNSPEC
    ) -> list[ResolveResult]:
        results = await self._resolver.resolve(host, port, family)
        self.check(host, (result["host"] for result in results))
        return results

    async def close(self) -> None:
        await self._resolver.close()
