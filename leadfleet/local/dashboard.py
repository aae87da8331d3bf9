"""Where Flower listens, and whether it may."""

import socket
from ipaddress import ip_address

from leadfleet.config.settings import Settings
from leadfleet.errors import BadInput

USUAL_PORT = 5555


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return False


def listen(settings: Settings, *, any_port: bool) -> socket.socket:
    """Flower's socket, on a free port if its own is taken and `any_port` will do.

    It is bound here, so that two runs that start together get a port each.
    """
    address = settings.flower_address
    if not is_loopback(address) and settings.flower_password is None:
        raise BadInput(
            f"Flower would be open to anyone who can reach {address}. Set "
            "LEADFLEET_FLOWER_PASSWORD, or leave its address on 127.0.0.1."
        )
    family = socket.AF_INET6 if ":" in address else socket.AF_INET
    wanted = USUAL_PORT if settings.flower_port is None else settings.flower_port
    for port in (wanted, 0) if any_port else (wanted,):
        try:
            return socket.create_server((address, port), family=family)
        except OSError as error:
            problem = f"{address}:{port}: {str(error.strerror).partition(' (')[0]}"
    raise BadInput(
        f"Flower cannot listen on {problem}. Change LEADFLEET_FLOWER_PORT or "
        "LEADFLEET_FLOWER_ADDRESS."
    )


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://{f'[{host}]' if ':' in host else host}:{port}/tasks"
