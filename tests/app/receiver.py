"""A server that takes a webhook's events, and checks their signatures."""

import json

from standardwebhooks import Webhook as Verifier

from leadfleet.sandbox.loopback_server import Handler, Reply, Server

SECRET = "whsec_" + "c2VjcmV0" * 4


class _Receive(Handler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["content-length"]))
        Verifier(SECRET).verify(body, dict(self.headers))
        self.server.got.append((self.headers["webhook-id"], json.loads(body)))
        self.answer(Reply(status=self.server.status))


class Receiver(Server):
    def __init__(self):
        super().__init__(_Receive)
        self.got, self.status = [], 200

    @property
    def environment(self):
        return {"LEADFLEET_WEBHOOK_URL": self.url, "LEADFLEET_WEBHOOK_SECRET": SECRET}
