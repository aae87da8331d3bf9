"""The connection to Redis, and the Lua scripts that change the ledger."""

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
_REPLY_S, _CONNECT_S = 10, 5
_SUBJECTS = ("jobs", "runs", "batches", "companies", "icps", "fleet", "upgrade")  # lua's folders
# The files that go before every script. Each may call the functions of those before it.
_SHARED_LUA = ("job", "company", "status", "run", "queue", "fence", "money")


class LedgerUnavailable(Fault):
    """Redis is away or full, and the caller has waited long enough."""


class Store:
    """Runs commands and scripts, waiting out a Redis that is restarting or full."""

    def __init__(
        self, url: str, wait_s: float = 20, *, why_away: Callable[[], str] = lambda: ""
    ) -> None:
        """With a `wait_s` of 0 each call is tried once. `why_away` may explain a silent Redis."""
        self.url = url
        self.wait_s = wait_s
        self.on_wait: Callable[[str, float], None] = lambda trouble, waited_s: None
        self._why_away = why_away
        pool = redis.BlockingConnectionPool.from_url(
            url,
            max_connections=_CONNECTIONS,
            timeout=None,
            socket_timeout=min(wait_s or _REPLY_S, _REPLY_S),
            socket_connect_timeout=min(wait_s or _CONNECT_S, _CONNECT_S),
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
        """The same Redis, on connections of its own."""
        return Store(self.url, wait_s, why_away=self._why_away)

    @property
    def address(self) -> str:
        """Where Redis is, without the password."""
        url = urlsplit(self.url)
        return url.netloc.rpartition("@")[2] or url.path

    def command(self, *args: str | bytes | float) -> Any:
        return self._retrying(lambda: self._redis.execute_command(*args))  # type: ignore[no-untyped-call]

    def commands(self, many: Collection[Sequence[str]]) -> list[Any]:
        """In one transaction."""

        def send() -> list[Any]:
            with self._redis.pipeline() as pipeline:
                for args in many:
                    pipeline.execute_command(*args)  # type: ignore[no-untyped-call]
                return pipeline.execute()

        return self._retrying(send)  # type: ignore[no-any-return]

    def script(self, name: str, keys: list[str], *args: str | bytes | float) -> Any:
        return self._retrying(lambda: self._evaluate(name, len(keys), *keys, *args))

    def fields(self, key: str) -> dict[str, str]:
        return {k.decode(): v.decode() for k, v in self.command("HGETALL", key).items()}

    def scan(self, pattern: str) -> Iterator[list[str]]:
        """Yield the names of the keys that match, some at a time."""
        cursor = None
        while cursor != 0:
            cursor, found = self.command("SCAN", cursor or 0, "MATCH", pattern, "COUNT", 10_000)
            if found:
                yield [key.decode() for key in found]

    def info(self) -> dict[str, Any]:
        """What the server says of itself, or nothing where a hosted one forbids asking."""
        try:
            return dict(self.command("INFO"))
        except (BadInput, LedgerUnavailable):
            raise
        except Fault:
            return {}

    def close(self) -> None:
        self._redis.connection_pool.disconnect()  # it knows the bare connections too

    def _evaluate(self, name: str, *args: str | bytes | float) -> Any:
        source, sha = _script(name)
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
            return self._once(call)
        except LedgerUnavailable:
            if time.monotonic() - started >= self.wait_s:
                raise
        import tenacity  # slow to import, and most commands never need it

        def tell(state: tenacity.RetryCallState) -> None:
            assert state.outcome is not None
            self.on_wait(str(state.outcome.exception()), time.monotonic() - started)

        return tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(LedgerUnavailable),
            stop=lambda _: time.monotonic() - started >= self.wait_s,
            wait=tenacity.wait_fixed(_RETRY_S),
            before_sleep=tell,
            reraise=True,
        )(self._once, call)

    def _once(self, call: Callable[[], Any]) -> Any:
        try:
            return call()
        except redis.AuthenticationError:
            raise BadInput(
                f"Redis at {self.address} refused the password. Check LEADFLEET_REDIS_URL."
            ) from None
        except redis.RedisError as error:
            if isinstance(cause := error.__context__, ssl.SSLCertVerificationError):
                raise BadInput(
                    f"The certificate of Redis at {self.address} is not trusted: "
                    f"{cause.verify_message}. Check the host's name, or add "
                    "?ssl_ca_certs=FILE to LEADFLEET_REDIS_URL."
                ) from None
            if isinstance(cause, ssl.SSLError | FileNotFoundError) and "ssl_" in self.url:
                self._refuse_bad_tls_files()
            if (trouble := self._trouble(error)) is None:
                raise Fault(f"Redis at {self.address} refused a command: {error}") from error
            raise LedgerUnavailable(*trouble) from None

    def _refuse_bad_tls_files(self) -> None:
        for path in parse_qs(urlsplit(self.url).query).get("ssl_ca_certs", ()):
            try:
                ssl.create_default_context(cafile=path)
            except OSError:
                raise BadInput(
                    f"{path} is missing, or holds no certificate. Check ssl_ca_certs in "
                    "LEADFLEET_REDIS_URL."
                ) from None

    def _trouble(self, error: redis.RedisError) -> Message | None:
        """The message for a fault that waiting may mend."""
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
def _script(name: str) -> tuple[bytes, str]:
    folder = files("leadfleet.ledger") / "lua"
    shared = [folder / "shared" / f"{part}.lua" for part in _SHARED_LUA]
    candidates = (folder / subject / f"{name}.lua" for subject in _SUBJECTS)
    script = next(path for path in candidates if path.is_file())
    source = b"".join(part.read_bytes() for part in (*shared, script))
    return source, hashlib.sha1(source, usedforsecurity=False).hexdigest()
