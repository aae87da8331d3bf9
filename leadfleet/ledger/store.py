"""Connects to Redis, runs commands and Lua scripts on it, and retries while it is unavailable."""

import hashlib
import queue
import ssl
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cache
from importlib.resources import files
from typing import Any
from urllib.parse import parse_qs, urlsplit

import redis
from redis.backoff import NoBackoff
from redis.exceptions import NoScriptError
from redis.retry import Retry

from leadfleet.errors import BadInput, Fault, Message, RunCommand

_RETRY_S = 0.25
_CONNECTIONS = 16
_REPLY_TIMEOUT_S = 10
_CONNECT_TIMEOUT_S = 5
_LUA_FOLDERS = ("jobs", "runs", "batches", "companies", "icps", "fleet", "upgrade")
# The files that go before every script. Each may call the functions of those before it.
_SHARED_LUA = ("job", "company", "status", "run", "queue", "fence", "money", "websites")


class LedgerUnavailable(Fault):
    """Redis is unreachable or full, and the caller has waited long enough."""


class Store:
    """Runs commands and scripts, waiting out a Redis that is restarting or full."""

    def __init__(
        self, url: str, wait_s: float = 20, *, why_away: Callable[[], str] = lambda: ""
    ) -> None:
        """Set up connections that retry each call for `wait_s`, or with 0 try it once.

        `why_away` may return a message that explains why Redis does not answer.
        """
        self.url = url
        self.wait_s = wait_s
        # It is called before each retry, so that a front end can say why nothing happens.
        self.on_wait: Callable[[str, float], None] = lambda message, waited_s: None
        self._why_away = why_away
        pool = redis.BlockingConnectionPool.from_url(
            url,
            max_connections=_CONNECTIONS,
            timeout=None,
            socket_timeout=min(wait_s or _REPLY_TIMEOUT_S, _REPLY_TIMEOUT_S),
            socket_connect_timeout=min(wait_s or _CONNECT_TIMEOUT_S, _CONNECT_TIMEOUT_S),
            retry=Retry(NoBackoff(), 0),
            protocol=2,
        )
        self._redis = redis.Redis(connection_pool=pool)
        # Scripts are the hot path, and on a bare connection each takes a third of the CPU.
        self._idle: queue.LifoQueue[Any] = queue.LifoQueue()
        try:
            for _ in range(_CONNECTIONS):
                self._idle.put(pool.make_connection())  # type: ignore[no-untyped-call]
        except TypeError as error:
            option = str(error).rpartition("argument ")[2]
            raise BadInput(
                f"LEADFLEET_REDIS_URL cannot take the option {option}. Check its spelling; those "
                "for TLS need rediss://."
            ) from None

    def waiting_up_to(self, wait_s: float) -> "Store":
        """Return a store for the same Redis with another `wait_s`, which the caller must close."""
        return Store(self.url, wait_s, why_away=self._why_away)

    @property
    def address(self) -> str:
        """Return the host and port or the socket of Redis, without the password."""
        url = urlsplit(self.url)
        return url.netloc.rpartition("@")[2] or url.path

    def command(self, *args: str | bytes | float) -> Any:
        return self._retrying(lambda: self._redis.execute_command(*args))  # type: ignore[no-untyped-call]

    def commands(self, many: Collection[Sequence[str]]) -> list[Any]:
        """Run the commands in one transaction, and return their replies."""

        def send() -> list[Any]:
            with self._redis.pipeline() as pipeline:
                for args in many:
                    pipeline.execute_command(*args)  # type: ignore[no-untyped-call]
                return pipeline.execute()

        return self._retrying(send)  # type: ignore[no-any-return]

    def script(self, name: str, keys: list[str], *args: str | bytes | float) -> Any:
        """Run the script of that file name in lua/, and return its reply."""
        return self._retrying(lambda: self._evaluate(name, len(keys), *keys, *args))

    def fields(self, key: str) -> dict[str, str]:
        """Return the Redis hash at this key, decoded as text."""
        return {k.decode(): v.decode() for k, v in self.command("HGETALL", key).items()}

    def scan(self, pattern: str) -> Iterator[list[str]]:
        """Yield the names of the keys that match, some at a time."""
        cursor = None
        while cursor != 0:
            cursor, found = self.command("SCAN", cursor or 0, "MATCH", pattern, "COUNT", 10_000)
            if found:
                yield [key.decode() for key in found]

    def info(self) -> dict[str, Any]:
        """Return the server's INFO, which is empty if a hosted server forbids that command."""
        try:
            return dict(self.command("INFO"))
        except (BadInput, LedgerUnavailable):
            raise
        except Fault:
            return {}

    def close(self) -> None:
        self._redis.connection_pool.disconnect()  # it knows the bare connections too

    def _evaluate(self, name: str, *args: str | bytes | float) -> Any:
        source, sha = _load_script(name)
        connection = self._idle.get()
        try:
            try:
                connection.send_command("EVALSHA", sha, *args)
                return connection.read_response()
            except NoScriptError:  # Redis forgets its scripts when it restarts
                connection.send_command("EVAL", source, *args)
                return connection.read_response()
        except BaseException:
            connection.disconnect()  # a late reply must not answer the next script
            raise
        finally:
            self._idle.put(connection)

    def _retrying(self, call: Callable[[], Any]) -> Any:
        started = time.monotonic()
        try:
            return self._call_once(call)
        except LedgerUnavailable:
            if time.monotonic() - started >= self.wait_s:
                raise
        import tenacity  # slow to import, and most commands never need it

        def report_wait(state: tenacity.RetryCallState) -> None:
            assert state.outcome is not None
            self.on_wait(str(state.outcome.exception()), time.monotonic() - started)

        return tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(LedgerUnavailable),
            stop=lambda _: time.monotonic() - started >= self.wait_s,
            wait=tenacity.wait_fixed(_RETRY_S),
            before_sleep=report_wait,
            reraise=True,
        )(self._call_once, call)

    def _call_once(self, call: Callable[[], Any]) -> Any:
        """Make the call, and raise LedgerUnavailable for an error that is worth a retry."""
        try:
            return call()
        except redis.AuthenticationError:
            raise BadInput(
                f"Redis at {self.address} refused the password. Check LEADFLEET_REDIS_URL."
            ) from None
        except redis.RedisError as error:
            cause = error.__context__
            if isinstance(cause, ssl.SSLCertVerificationError):
                raise BadInput(
                    f"The certificate of Redis at {self.address} is not trusted: "
                    f"{cause.verify_message}. Check the host's name, or add "
                    "?ssl_ca_certs=FILE to LEADFLEET_REDIS_URL."
                ) from None
            if isinstance(cause, ssl.SSLError | FileNotFoundError) and "ssl_" in self.url:
                self._check_ca_files()
            message = self._transient_error_message(error)
            if message is None:
                raise Fault(f"Redis at {self.address} refused a command: {error}") from error
            raise LedgerUnavailable(*message) from None

    def _check_ca_files(self) -> None:
        for path in parse_qs(urlsplit(self.url).query).get("ssl_ca_certs", ()):
            try:
                ssl.create_default_context(cafile=path)
            except OSError:
                raise BadInput(
                    f"{path} is missing, or holds no certificate. Check ssl_ca_certs in "
                    "LEADFLEET_REDIS_URL."
                ) from None

    def _transient_error_message(self, error: redis.RedisError) -> Message | None:
        """Return the message for an error that may pass, or None for any other."""
        if isinstance(error, redis.ConnectionError | redis.TimeoutError):
            why = self._why_away() or (
                f"Redis at {self.address} does not answer. Start it, or check LEADFLEET_REDIS_URL: "
                "it begins with rediss:// for TLS, and else with redis://."
            )
            return (why,)
        if isinstance(error, redis.OutOfMemoryError) or "OOM command" in str(error):
            return (
                f"Redis at {self.address} is full.",
                RunCommand("Raise its maxmemory, or free space with {}.", "delete", "RUN"),
            )
        if isinstance(error, redis.ReadOnlyError) or str(error).startswith(("MISCONF", "BUSY")):
            return (f"Redis at {self.address} takes no writes: {error}",)
        return None


def answers(url: str) -> bool:
    """Tell whether the Redis at this URL answers a PING now."""
    store = Store(url, 0)
    try:
        return bool(store.command("PING"))
    except LedgerUnavailable:
        return False
    finally:
        store.close()


def milliseconds(seconds: float) -> int:
    return round(seconds * 1000)


@cache
def _load_script(name: str) -> tuple[bytes, str]:
    """Return the script's source, with the shared files before it, and the SHA-1 of that."""
    folder = files("leadfleet.ledger") / "lua"
    shared = [folder / "shared" / f"{part}.lua" for part in _SHARED_LUA]
    candidates = (folder / subject / f"{name}.lua" for subject in _LUA_FOLDERS)
    script = next(path for path in candidates if path.is_file())
    source = b"".join(part.read_bytes() for part in (*shared, script))
    return source, hashlib.sha1(source, usedforsecurity=False).hexdigest()
