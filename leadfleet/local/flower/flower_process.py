"""Runs Flower in a child process for as long as a command runs, whatever its workers do."""

import threading

from leadfleet.config.listening import flower_address
from leadfleet.config.settings import Settings
from leadfleet.local.process import Child


class PrivateFlower:
    """Opens Flower's port at once, so that its URL is known before the process starts.

    A Flower that dies is not restarted: it only displays the work, and nothing depends on it.
    """

    def __init__(self, settings: Settings) -> None:
        address = flower_address(settings)
        self._settings = settings
        self._listener = address.listen(any_port=True)
        self._child: Child | None = None
        self._lock = threading.Lock()
        self.url = address.url(self._listener, "/tasks")
        self.review_url = ""  # the page that it links to

    def start(self) -> None:
        """Start the process, unless it has been started."""
        with self._lock:
            if self._child is None:
                self._child = Child("flower", self._listener.fileno())
                log = self._settings.home / "logs" / "flower.log"
                self._child.order(self._settings, log, review_url=self.review_url)

    def close(self) -> None:
        self._listener.close()
        if self._child:
            self._child.close()
