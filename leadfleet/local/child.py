"""A worker or Flower that `run` has started. It ends when its parent does, however that happens."""

import json
import os
import signal
import socket
import sys
import threading
import time

from leadfleet.config.settings import Settings
from leadfleet.local.redis_server import open_store

_LAST_CALLS_S = 10


def main(role: str, *arguments: str) -> int:
    # Through a pipe, so that no secret is in the process listing or the environment.
    settings = Settings.model_validate(json.loads(sys.stdin.readline()))
    threading.Thread(target=_follow_parent, daemon=True).start()
    with open_store(settings) as store:
        if role == "flower":
            from leadfleet.local.flower import serve_flower

            serve_flower(settings, store.url, socket.socket(fileno=int(arguments[0])))
            return 0

        from leadfleet.worker.crew import Crew
        from leadfleet.worker.serve import serve

        return serve(Crew(settings, store), int(arguments[1]), only_run=arguments[0])


def _follow_parent() -> None:
    while os.read(sys.stdin.fileno(), 1):
        pass
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(_LAST_CALLS_S)
    os._exit(1)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
