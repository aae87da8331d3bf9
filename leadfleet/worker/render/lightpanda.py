"""Renders each page in a Lightpanda process of its own, within hard limits of time and memory."""

import logging
import subprocess
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import IO, Self

from leadfleet.worker.clock import AwakeClock
from leadfleet.worker.ports import Rendered
from leadfleet.worker.render.gateway import Answer, authority_pem, gateway

log = logging.getLogger(__name__)

AT_ONCE = 3  # in one worker process
MAX_S = 15
MAX_HEAP_MB = 256
MAX_HTML_BYTES = 5_000_000
# Buffers and the page's elements lie outside the heap. About half of this is reserved, not used.
_MAX_DATA_KB = 1_200_000
_GRACE_S = 2
# The shell sets limits that hold even if the worker is killed, and then becomes the browser.
_RUN_WITH_LIMITS = f'ulimit -c 0; ulimit -t {MAX_S + _GRACE_S}; ulimit -d {_MAX_DATA_KB}; exec "$@"'
# Asked once the network is idle: content that comes on a timer gets three seconds more.
_IS_READY = """(() => {
    window.leadfleetIdleAt ??= Date.now();
    const all = (selector) => [...document.querySelectorAll(selector)];
    const size = (node) => (node?.innerText ?? "").trim().length;
    const menus = all("nav, footer").reduce((sum, node) => sum + size(node), 0);
    const slots = all("div[id*=pric], div[id*=plan], div[id*=job], div[id*=career]");
    const hasContent = size(document.body) - menus > 100 && slots.every(size)
        && !/^\\s*loading\\b/im.test(document.body.innerText);
    return hasContent || Date.now() - window.leadfleetIdleAt > 3000;
})()"""


class Lightpanda:
    """Implements `Renderer` with the Lightpanda browser, for a few pages at a time."""

    def __init__(self, program: Path, user_agent: str, clock: AwakeClock) -> None:
        self._program = program
        self._user_agent = user_agent
        self._clock = clock
        self._slots = threading.Semaphore(AT_ONCE)

    @classmethod
    def installed(cls, user_agent: str, clock: AwakeClock) -> Self | None:
        """Return a renderer, or None if the lightpanda package is not installed."""
        package = find_spec("lightpanda")
        if not (package and package.origin):
            return None
        program = Path(package.origin).with_name("lightpanda")
        return cls(program, user_agent, clock) if program.is_file() else None

    def render(self, url: str, answer: Answer, check: Callable[[], None]) -> Rendered | None:
        """Run the page's scripts and return its HTML, or None if the browser cannot start.

        `answer` serves each request that the browser makes. `check` is called while waiting, and
        may raise to stop the work.
        """
        while not self._slots.acquire(timeout=1):
            check()
        try:
            with gateway(answer) as proxy:
                return self._run(url, proxy, check)
        except OSError as error:
            log.warning("Lightpanda could not be started: %s", error)
            return None
        finally:
            self._slots.release()

    def _run(self, url: str, proxy: str, check: Callable[[], None]) -> Rendered | None:
        started = self._clock.now()
        html = None
        with (
            _authority_file() as authority,
            subprocess.Popen(
                ["/bin/sh", "-c", _RUN_WITH_LIMITS, "sh", *self._command(url, proxy)],
                cwd="/",
                env={"LIGHTPANDA_DISABLE_TELEMETRY": "true"},
                stdin=authority,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
            ) as browser,
            self._clock.alarm(MAX_S + _GRACE_S, browser.kill),
        ):
            try:
                while html is None:
                    with suppress(subprocess.TimeoutExpired):
                        html, _ = browser.communicate(timeout=0.5)
                    check()
            finally:
                browser.kill()
        seconds = self._clock.now() - started
        finished = browser.returncode == 0 and seconds < MAX_S and len(html) < MAX_HTML_BYTES
        return Rendered(html, finished, seconds)

    def _command(self, url: str, proxy: str) -> list[str]:
        options = {
            "dump": "html",
            "dump-max-bytes": MAX_HTML_BYTES,
            "wait-until": "networkidle",
            "wait-script": _IS_READY,
            "wait-ms": MAX_S * 1000,
            "terminate-ms": MAX_S * 1000,
            "v8-max-heap-mb": MAX_HEAP_MB,
            "user-agent": self._user_agent,
            "http-proxy": proxy,
            "ca-cert": "/dev/stdin",
            "block-cidrs": "0.0.0.0/0,::/0,-127.0.0.1/32",  # should anything pass the proxy by
        }
        command = [str(self._program), "fetch", url]
        for name, value in options.items():
            command += [f"--{name}", str(value)]
        return command


@contextmanager
def _authority_file() -> Iterator[IO[bytes]]:
    """Yield the proxy's certificate in a nameless file, which a killed worker cannot leak."""
    with tempfile.TemporaryFile() as file:
        file.write(authority_pem())
        file.seek(0)
        yield file
