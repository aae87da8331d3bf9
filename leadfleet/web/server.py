"""Serves the page and the HTTP API from a thread of this process."""

import select
import socket
import sys
import threading
from collections.abc import Callable
from contextlib import closing
from typing import TYPE_CHECKING, Any, Self

from leadfleet.app.runtime.context import App
from leadfleet.config.listening import review_address
from leadfleet.web.starting_files import StartingFiles

if TYPE_CHECKING:
    from leadfleet.app.runtime.settings_editor import SettingsEditor
    from leadfleet.web.site_holder import SiteHolder


class ReviewServer:
    """Listens as soon as it is made, and serves for as long as its `with` block lasts."""

    def __init__(
        self,
        app: App,
        *,
        on_demand: bool,
        around: StartingFiles | None = None,
        editor: "SettingsEditor | None" = None,
    ) -> None:
        """Open the listening socket.

        A server that accompanies a run is `on_demand`: it takes any free port, and loads the web
        application only when the first visitor comes. The demo gives an `editor` of the user's own
        settings, and signs browsers in with the user's token, which outlasts it.
        """
        home = (editor or app).settings.home
        self._address = review_address(app.settings.model_copy(update={"home": home}))
        self._listener = self._address.listen(any_port=on_demand)
        # asyncio would leave Nagle on for this socket, at 40 ms an answer.
        self._listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.url = self._address.url(self._listener, "/")
        self.api_url = self.url.partition("?")[0] + "api/v1"
        self._link_from_flower(app)
        self.is_in_use = not on_demand
        self._app = app
        self._on_demand = on_demand
        self._around = around or StartingFiles()
        self._editor = editor
        self._closing = threading.Event()
        self._site: SiteHolder | None = None
        self._server: Any = None
        self._thread = threading.Thread(target=self._serve, name="review", daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.set()
        if self._site is not None:
            self._site.stop()
        if self._server is not None:
            self._server.should_exit = True
        self._thread.join()
        self._listener.close()

    @property
    def app(self) -> App:
        """Return the app that answers requests now."""
        return self._site.background.app if self._site else self._app

    def switch_to(self, app: App, around: StartingFiles) -> None:
        """Serve another app at the same address. Its unfinished runs wait to be resumed."""
        assert self._site is not None
        self._link_from_flower(app)
        self._site.replace(app, around)
        self._site.background.keep_watch()

    def wait(self, each_second: Callable[[], None] = lambda: None) -> None:
        """Block until Ctrl-C or SIGTERM, calling `each_second` meanwhile."""
        try:
            while self._thread.is_alive():
                self._closing.wait(1)
                each_second()
        except KeyboardInterrupt:
            pass

    def _link_from_flower(self, app: App) -> None:
        if app.flower:
            app.flower.review_url = self.url

    def _serve(self) -> None:
        while not self.is_in_use:
            if self._closing.is_set():
                return
            self.is_in_use = bool(select.select([self._listener], [], [], 0.05)[0])

        # These are slow to import, and a run may never get a visitor.
        import uvicorn

        from leadfleet.app.runs import uploads
        from leadfleet.web.site_holder import SiteHolder

        # While a long list is read in another thread, a view waits this long after each Redis call.
        sys.setswitchinterval(0.0001)
        self._site = SiteHolder(self._address, self._app, self._around, self._editor)
        with closing(self._site) as site:
            config = uvicorn.Config(
                site,
                log_level="error",
                server_header=False,
                proxy_headers=False,
                lifespan="off",
                ws="none",
                timeout_graceful_shutdown=2,
            )
            self._server = uvicorn.Server(config)
            self._server.should_exit = self._closing.is_set()
            if not self._on_demand:
                site.background.take_up_unfinished()
                site.background.keep_watch()
                uploads.forget_old(self._app)
            self._server.run([self._listener])
