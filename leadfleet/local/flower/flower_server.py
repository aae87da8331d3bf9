"""Serves Flower behind the same access check as the review page, with each run's progress."""

import logging
import os
import signal
import socket
import sys
from importlib.resources import files
from pathlib import Path
from typing import Any

from flower.app import Flower
from flower.options import default_options as options
from flower.urls import settings as web_settings
from tornado.httpserver import HTTPServer
from tornado.httputil import HTTPHeaders, HTTPServerRequest
from tornado.template import Loader, Template
from tornado.web import OutputTransform, RequestHandler

from leadfleet.config.listening import SIGNED_IN_S, ListenAddress, Refusal, flower_address
from leadfleet.config.settings import Settings
from leadfleet.ledger.fleet.broker import celery_app
from leadfleet.ledger.runs.catalog import all_runs
from leadfleet.ledger.store import Store
from leadfleet.local.flower.run_handlers import ProgressHandler, RunTasksHandler, WorkerHandler
from leadfleet.local.flower.tasks import Tasks, ended_entries


class _RefusalHandler(RequestHandler):
    def initialize(self, refusal: Refusal) -> None:
        self._refusal = refusal

    def check_xsrf_cookie(self) -> None:
        pass

    def prepare(self) -> None:
        self.set_status(self._refusal.status)
        for name, value in (self._refusal.headers | {"Content-Type": "text/plain"}).items():
            self.set_header(name, value)
        self.finish(self._refusal.text)


class _SignInHandler(RequestHandler):
    """Moves the token from the URL to a cookie."""

    def initialize(self, address: ListenAddress) -> None:
        attributes = {"max_age": SIGNED_IN_S, "httponly": True, "samesite": "Lax"}
        self.set_cookie(address.cookie_name, address.token, **attributes)  # type: ignore[arg-type]

    def get(self) -> None:
        self.redirect(f"/{self.request.path.lstrip('/')}", status=303)


class _ScriptHandler(RequestHandler):
    def get(self) -> None:
        self.set_header("Content-Type", "text/javascript")
        self.write((files("leadfleet.local.flower") / "follow.js").read_bytes())


class _ScriptInjectingLoader(Loader):
    def _create_template(self, name: str) -> Any:
        if name != "base.html":
            return super()._create_template(name)
        source = Path(self.root, name).read_text(encoding="utf-8")
        script = '<script src="/leadfleet/follow.js"></script></body>'
        return Template(source.replace("</body>", script), name=name, loader=self)


class _SameOriginOnly(OutputTransform):
    """Removes the CORS header by which Flower opens its API to every site in the browser."""

    def transform_first_chunk(
        self, status_code: int, headers: HTTPHeaders, chunk: bytes, finishing: bool
    ) -> tuple[int, HTTPHeaders, bytes]:
        headers.pop("Access-Control-Allow-Origin", None)
        return status_code, headers, chunk


class _GuardedFlower(Flower):  # type: ignore[misc]
    """Checks every path, since Flower's own password leaves /metrics open."""

    address: ListenAddress

    def find_handler(self, request: HTTPServerRequest, **kwargs: Any) -> Any:
        address = self.address
        headers = request.headers
        token = request.query_arguments.get("token", [b""])[0].decode(errors="replace")
        cookie = request.cookies.get(address.cookie_name)
        authorization = headers.get("Authorization", "")
        refusal = address.refusal(
            request.host_name, authorization, token, cookie.value if cookie else ""
        )
        if refusal and request.path != "/healthcheck":
            return self.get_handler_delegate(request, _RefusalHandler, {"refusal": refusal})
        if address.is_its_token(token) and "text/html" in headers.get("Accept", ""):
            return self.get_handler_delegate(request, _SignInHandler, {"address": address})
        return super().find_handler(request, **kwargs)


def serve_flower(
    settings: Settings, store: Store, listener: socket.socket, review_url: str = ""
) -> None:
    """Serve Flower on the listening socket until SIGTERM or Ctrl-C."""
    logging.getLogger("tornado.access").disabled = True
    logging.getLogger("flower.inspector").setLevel(logging.ERROR)
    os.environ["FLOWER_UNAUTHENTICATED_API"] = "true"  # the guard above decides instead
    options.read_only = True
    options.enable_events = False  # our workers send them unasked
    options.tasks_columns = "args,state,result,received,runtime,worker"
    templates = _ScriptInjectingLoader(web_settings["template_path"])
    flower = _GuardedFlower(
        capp=celery_app(store.url), options=options, template_loader=templates, **web_settings
    )
    flower.add_transform(_SameOriginOnly)
    flower.address = flower_address(settings)
    flower.events.state = tasks = Tasks()
    routes = [
        ("/leadfleet/follow.js", _ScriptHandler),
        ("/leadfleet/runs", ProgressHandler, {"store": store, "review_url": review_url}),
        ("/tasks/datatable", RunTasksHandler, {"store": store, "tasks": tasks}),
        ("/worker/(.+)", WorkerHandler),
    ]
    flower.add_handlers(".*", routes)
    if runs := all_runs(store):
        tasks.add_results(runs[0], ended_entries(runs[0]))

    listener.setblocking(False)
    HTTPServer(flower).add_socket(listener)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    try:
        flower.start()
    finally:
        flower.stop()
