"""The real command, in processes of its own."""

import csv
import json
import os
import re
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil
import requests
import urllib3

from leadfleet.config.home import access_token
from leadfleet.ledger.store import answers
from leadfleet.local.redis_server import find_server
from tests.rig import eventually

QUICK = {
    "LEADFLEET_HOST_GAP_S": "0",
    "LEADFLEET_RETRY_DELAY_S": "0.1",
    "LEADFLEET_REDIS_LINGER_S": "0",
    "LEADFLEET_FLOWER_PORT": "0",
    "LEADFLEET_REVIEW_PORT": "0",
}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))


class Started(subprocess.Popen):
    """A command in the background. Its output goes to a file, to be read while it runs."""

    def __init__(self, command, log, **options):
        self.log = log
        with log.open("ab") as stream:
            super().__init__(
                command, stdin=subprocess.DEVNULL, stdout=stream, stderr=stream, **options
            )

    @property
    def output(self):
        return self.log.read_text()

    def ends_with(self, code, seconds=120):
        assert self.wait(seconds) == code, self.output
        return self.output


class Shell:
    def __init__(self, folder, environment):
        self.folder = folder
        ours = ("LEADFLEET_", "ANTHROPIC_")
        inherited = {k: v for k, v in os.environ.items() if not k.startswith(ours)}
        self.env = inherited | QUICK | environment | {"LEADFLEET_HOME": str(folder / "home")}
        self.env["no_proxy"] = "127.0.0.1"
        self.redis_port = None
        self._started = []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self._started:
            if process.poll() is None:
                for member in (process, *psutil.Process(process.pid).children(recursive=True)):
                    with suppress(psutil.NoSuchProcess):
                        member.kill()
                process.wait()

    def __call__(self, *arguments, code=0, stdin=None, timeout=120, **env):
        done = subprocess.run(
            [sys.executable, "-m", "leadfleet", *map(str, arguments)],
            cwd=self.folder,
            env=self.env | env,
            input=stdin or "",
            capture_output=True,
            text=True,
            timeout=timeout,
        )
        assert done.returncode == code, done.stdout + done.stderr
        assert "Traceback" not in done.stderr, done.stderr
        return (
            done.stdout
            if "--json" in arguments or arguments[0] == "check"
            else done.stdout + done.stderr
        )

    def json(self, *arguments):
        return json.loads(self(*arguments, "--json"))

    def start(self, *arguments, **env):
        return self.spawn([sys.executable, "-m", "leadfleet", *map(str, arguments)], self.env | env)

    def spawn(self, command, env=None, cwd=None):
        log = self.folder / f"process-{len(self._started)}.log"
        self._started.append(Started(command, log, cwd=cwd or self.folder, env=env or self.env))
        return self._started[-1]

    def write_list(self, domains, name="leads.csv"):
        (self.folder / name).write_text("\n".join(("Website", *domains)))
        return name

    def shared_redis(self, *options, password="redis-secret-123"):
        """A Redis over TCP, with a password, that every later command uses."""
        self.redis_port = self.redis_port or free_port()
        config = self.folder / "redis.conf"
        lines = ["bind 127.0.0.1", f"port {self.redis_port}", f"requirepass {password}", 'save ""']
        config.write_text("\n".join([*lines, "appendonly yes", "appendfsync always", *options]))
        server = self.spawn([find_server(), str(config)])
        url = self.env["LEADFLEET_REDIS_URL"] = f"redis://:{password}@127.0.0.1:{self.redis_port}/0"
        eventually(lambda: answers(url))
        return server


def signed_in():
    """The header that carries this test's access token."""
    return {"Authorization": f"Bearer {access_token(Path(os.environ['LEADFLEET_HOME']))}"}


def printed_url(process, of="Review"):
    return eventually(lambda: re.search(rf"{of}: (\S+)\s", process.output))[1]


def origin(url):
    return re.match(r"http://[^/]+", url)[0]


def flower_get(url, method="GET", password=None, **headers):
    basic = urllib3.make_headers(basic_auth=f"leadfleet:{password}")
    headers |= basic if password else signed_in()
    return urllib3.request(method, url, headers=headers, timeout=30)


def family(process):
    return psutil.Process(process.pid).children(recursive=True)


def all_gone(processes):
    def is_gone(process):
        try:
            return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    return all(map(is_gone, processes))


class Api:
    """The HTTP API of a review server."""

    TOKEN = "a-token-for-the-tests"

    def __init__(self, url):
        self.url = f"{origin(url)}/api/v1"
        self.session = requests.Session()
        self.session.headers["Authorization"] = f"Bearer {self.TOKEN}"

    @classmethod
    def started_by(cls, shell, **env):
        server = shell.start("review", LEADFLEET_API_TOKEN=cls.TOKEN, **env)
        api = cls(printed_url(server))
        api.server = server
        return api

    def get(self, path, status=200, **query):
        return self._json(self.session.get(self.url + path, params=query), status)

    def post(self, path, status=200, key=None, **body):
        headers = {"Idempotency-Key": key}
        return self._json(self.session.post(self.url + path, json=body, headers=headers), status)

    def finished(self, name):
        return eventually(lambda: (run := self.get(f"/runs/{name}"))["state"] == "finished" and run)

    def _json(self, answer, status):
        assert answer.status_code == status, answer.text
        return answer.json()
