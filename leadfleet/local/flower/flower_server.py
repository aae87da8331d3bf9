"""Serving Flower behind the same guard as the review page, with each run's progress on it."""

import logging
import os
import signal
import socket
import sys
from importlib.resources import files
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from flower.app import Flower
from flower.options import default_options as options
from flower.urls import settings as web_settings
from tornado.httpserver import HTTPServer
from tornado.httputil import HTTPHeaders, HTTPServerRequest
from tornado.ioloop import IOLoop
from tornado.template import Loader, Template
from tornado.web import OutputTransform, RequestHandler

from leadfleet.config.listening import SIGNED_IN_S, ListenAddress, Refusal, flower_address
from leadfleet.config.settings import Settings
from leadfleet.errors import Fault
from leadfleet.ledger.fleet.broker import celery_app
from leadfleet.ledger.runs.catalog import all_runs
from leadfleet.ledger.store import Store
from leadfleet.local.flower.tasks import Tasks
from leadfleet.records.money import usd
from leadfleet.records.status import State

_RUNS_LOOKED_AT = 10


class _Refused(RequestHandler):
    def initialize(self, refusal: Refusal) -> None:
        self._refusal = refusal

    def check_xsrf_cookie(self) -> None:
        pass

    def prepare(self) -> None:
        self.set_status(self._refusal.status)
        for name, value in (self._refusal.headers | {"Content-Type": "text/plain"}).items():
            self.set_header(name, value)
        self.finish(self._refusal.text)


class _SignIn(RequestHandler):
    def initialize(self, address: ListenAddress) -> None:
        lasting = {"max_age": SIGNED_IN_S, "httponly": True, "samesite": "Lax"}
        self.set_cookie(address.cookie_name, address.token, **lasting)  # type: ignore[arg-type]

    def get(self) -> None:
        self.redirect(f"/{self.request.path.lstrip('/')}", status=303)


class _Script(RequestHandler):
    def get(self) -> None:
        self.set_header("Content-Type", "text/javascript")
        self.write((files("leadfleet.local.flower") / "follow.js").read_bytes())


class _Runs(RequestHandler):
    def initialize(self, store: Store, review_url: str) -> None:
        self._store, self._review_url = store, review_url

    async def get(self) -> None:
        wanted = self.get_query_argument("run", "")
        try:
            self.write({"runs": await IOLoop.current().run_in_executor(None, self._lines, wanted)})
        except Fault as fault:
            self.write({"runs": [{"says": str(fault)}]})

    def _lines(self, wanted: str) -> list[dict[str, str]]:
        """For the run with that id or else the latest, and for any other that is at work."""
        lines, runs = [], sorted(all_runs(self._store), key=lambda run: run.id != wanted)
        for place, run in enumerate(runs[:_RUNS_LOOKED_AT]):
            if (status := run.status()).state is State.RUNNING or place == 0:
                waits = f" It is waiting for {status.waiting_for}." if status.wait else ""
                says = f"{status} of {usd(status.budget)}, {status.failed:,} failed.{waits}"
                if sample := run.sample():
                    says = f"A sample of {sample.size:,} from {sample.of:,} in {says}"
                page = urlsplit(self._review_url)._replace(path=f"/runs/{run.id}").geturl()
                lines.append({"says": says, "url": page if self._review_url else ""})
        return lines


class _WithScript(Loader):
    def _create_template(self, name: str) -> Any:
        if name != "base.html":
            return super()._create_template(name)
        source = Path(self.root, name).read_text(encoding="utf-8")
        script = '<script src="/leadfleet/follow.js"></script></body>'
        return Template(source.replace("</body>", script), name=name, loader=self)


class _SameOriginOnly(OutputTransform):
    """Flower shares its open API with every web site in the browser; this takes that back."""

    def transform_first_chunk(
        self, status_code: int, headers: HTTPHeaders, chunk: bytes, finishing: bool
    ) -> tuple[int, HTTPHeaders, bytes]:
        headers.pop("Access-Control-Allow-Origin", None)
        return status_code, headers, chunk


class _GuardedFlower(Flower):  # type: ignore[misc]
    """Checks every path, since Flower's own password leaves /metrics open."""

    address: ListenAddress

    def find_handler(self, request: HTTPServerRequest, **kwargs: Any) -> Any:
        address, headers = self.address, request.headers
        token = request.query_arguments.get("token", [b""])[0].decode(errors="replace")
        cookie = request.cookies.get(address.cookie_name)
        authorization = headers.get("Authorization", "")
        refusal = address.refusal(
            request.host_name, authorization, token, cookie.value if cookie else ""
        )
        if refusal and request.path != "/healthcheck":
            return self.get_handler_delegate(request, _Refused, {"refusal": refusal})
        if address.is_its_token(token) and "text/html" in headers.get("Accept", ""):
            return self.get_handler_delegate(request, _SignIn, {"address": address})
        return super().find_handler(request, **kwargs)


def serve_flower(
    settings: Settings, store: Store, listener: socket.socket, review_url: str = ""
) -> None:
    """Serve until SIGTERM or Ctrl-C."""
    logging.getLogger("tornado.access").disabled = True
    logging.getLogger("flower.inspector").setLevel(logging.ERROR)
    os.environ["FLOWER_UNAUTHENTICATED_API"] = "true"  # the guard above decides instead
    options.read_only = True
    options.enable_events = False  # our workers send them unasked
    options.tasks_columns = "args,state,result,received,runtime,worker"
    templates = _WithScript(web_settings["template_path"])
    flower = _GuardedFlower(
        capp=celery_app(store.url), options=options, template_loader=templates, **web_settings
    )
    flower.add_transform(_SameOriginOnly)
    flower.address = flower_address(settings)
    runs = ("/leadfleet/runs", _Runs, {"store": store, "review_url": review_url})
    flower.add_handlers(".*", [("/leadfleet/follow.js", _Script), runs])
    flower.events.state = tasks = Tasks()
    for run in all_runs(store)[:1]:
        tasks.add_results_of(run.at())

    listener.setblocking(False)
    HTTPServer(flower).add_socket(listener)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    try:
        flower.start()
    finally:
        flower.stop()
