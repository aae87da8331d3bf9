"""Holds the site that the server serves, so that real work can replace the demo in place."""

import threading

from starlette.types import Receive, Scope, Send

from leadfleet.app.runtime.background import Background
from leadfleet.app.runtime.context import App
from leadfleet.app.runtime.settings_editor import SettingsEditor
from leadfleet.config.listening import ListenAddress
from leadfleet.web.application import create_site
from leadfleet.web.starting_files import StartingFiles


class SiteHolder:
    """Passes each request to the current site. Two sites share nothing but their address."""

    def __init__(
        self, address: ListenAddress, app: App, around: StartingFiles, editor: SettingsEditor | None
    ) -> None:
        """Open the first site. Without an `editor`, its Settings page edits the app's settings."""
        self._address = address
        self._lock = threading.Lock()
        self._open(app, around, editor)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self._site(scope, receive, send)

    def replace(self, app: App, around: StartingFiles) -> None:
        """Serve another app from the next request on, and end the work of the one before."""
        with self._lock:
            before = self.background
            self._open(app, around, editor=None)
            before.close()

    def stop(self) -> None:
        """Tell the work, and the requests that wait for it, to end."""
        self._stopping.set()

    def close(self) -> None:
        with self._lock:
            self.background.close()

    def _open(self, app: App, around: StartingFiles, editor: SettingsEditor | None) -> None:
        self._stopping = threading.Event()
        self.background = Background(app, self._stopping)
        self.background.corrections.take_up_unfinished()
        editor = editor or SettingsEditor(app.settings, self.background.app.use_settings)
        self._site = create_site(self.background, self._address, around, editor)
