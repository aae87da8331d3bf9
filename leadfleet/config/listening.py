"""Decides where Flower and the review page listen, and which requests they let in."""

import hashlib
import hmac
import socket
from base64 import b64encode
from ipaddress import ip_address
from typing import NamedTuple

from pydantic import SecretStr

from leadfleet.config.home import access_token
from leadfleet.config.settings import Settings
from leadfleet.errors import BadInput

USER = "leadfleet"
SIGNED_IN_S = 365 * 86_400


class Refusal(NamedTuple):
    """Holds the HTTP response for a request that is not let in."""

    status: int
    text: str
    headers: dict[str, str]


class ListenAddress(NamedTuple):
    """Holds one server's address and credentials."""

    title: str
    prefix: str  # of its environment variables
    host: str
    port: int | None  # the one asked for
    usual_port: int
    password: SecretStr | None
    token: str  # in place of a password, on loopback

    def listen(self, *, any_port: bool = False) -> socket.socket:
        """Bind and return the server's socket.

        If the port is taken, a free one is used, unless the user chose the port and `any_port` is
        false. Binding here gives two runs that start together a port each.
        """
        if not is_loopback(self.host) and self.password is None:
            raise BadInput(
                f"{self.title} would be open to anyone who can reach {self.host}. Set "
                f"{self.prefix}_PASSWORD, or leave its address on 127.0.0.1."
            )
        family = socket.AF_INET6 if ":" in self.host else socket.AF_INET
        wanted = self.usual_port if self.port is None else self.port
        ports = [wanted]
        if any_port or self.port is None:
            ports.append(0)  # the system picks a free one
        for port in ports:
            try:
                return socket.create_server((self.host, port), family=family)
            except OSError as error:
                reason = str(error.strerror).partition(" (")[0]
                problem = f"{self.host}:{port}: {reason}"
        raise BadInput(
            f"{self.title} cannot listen on {problem}. Change {self.prefix}_PORT or "
            f"{self.prefix}_ADDRESS."
        )

    @property
    def cookie_name(self) -> str:
        """Return a name that differs by data folder, since cookies ignore ports."""
        return f"leadfleet-{hashlib.sha256(self.token.encode()).hexdigest()[:8]}"

    def url(self, listener: socket.socket, path: str) -> str:
        """Return the URL of a page, with the token that signs a browser in."""
        host, port = listener.getsockname()[:2]
        query = f"?token={self.token}" if self.token else ""
        if ":" in host:  # IPv6
            host = f"[{host}]"
        return f"http://{host}:{port}{path}{query}"

    def is_its_token(self, text: str) -> bool:
        return bool(self.token) and _equal_in_constant_time(text, self.token)

    def refusal(self, host: str, authorization: str, *tokens: str) -> Refusal | None:
        """Return the response that refuses a request, or None if it may come in.

        `host` and `authorization` are from its headers, and `tokens` from its URL and its cookie.
        """
        if self.password is not None:
            secret = b64encode(f"{USER}:{self.password.get_secret_value()}".encode()).decode()
            if _equal_in_constant_time(authorization, f"Basic {secret}"):
                return None
            challenge = {"WWW-Authenticate": 'Basic realm="leadfleet", charset="UTF-8"'}
            return Refusal(401, f"Sign in as {USER}, with the password.", challenge)
        if not is_loopback(host):  # it is a site that has pointed its own DNS at this machine
            fix = f"Open it as 127.0.0.1 or localhost, or set {self.prefix}_PASSWORD."
            return Refusal(403, f"This page does not answer to that name. {fix}", {})
        if any(map(self.is_its_token, (*tokens, authorization.removeprefix("Bearer ")))):
            return None
        return Refusal(
            401,
            "This browser is not signed in. Open the whole address that leadfleet printed when it "
            "started, with ?token= at its end. After that, a bookmark works.",
            {"WWW-Authenticate": 'Bearer realm="leadfleet"'},
        )


def flower_address(settings: Settings) -> ListenAddress:
    return ListenAddress(
        title="Flower",
        prefix="LEADFLEET_FLOWER",
        host=settings.flower_address,
        port=settings.flower_port,
        usual_port=5555,
        password=settings.flower_password,
        token="" if settings.flower_password else access_token(settings.home),
    )


def review_address(settings: Settings) -> ListenAddress:
    return ListenAddress(
        title="The review page",
        prefix="LEADFLEET_REVIEW",
        host=settings.review_address,
        port=settings.review_port,
        usual_port=8765,
        password=settings.review_password,
        token="" if settings.review_password else access_token(settings.home),
    )


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return False


def _equal_in_constant_time(given: str, secret: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), secret.encode())
