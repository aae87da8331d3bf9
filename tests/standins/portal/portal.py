"""The server, its logs, and the faults that a test can arm."""

from dataclasses import replace

from leadfleet.sandbox.loopback_server import Handler, Reply, Server
from tests.standins.portal import routes
from tests.standins.portal.companies import update_batch
from tests.standins.portal.limits import Limits, Window
from tests.standins.portal.records import Records
from tests.standins.portal.replies import Refusal, outage
from tests.standins.portal.search import search


class Portal(Records, Server):
    TOKEN = routes.TOKEN

    def __init__(self, portal_id=24_681_357, page_size=None):
        Records.__init__(self)
        Server.__init__(self, _ApiHandler)
        self.portal_id = portal_id
        self.page_size = page_size
        self.scopes = set(routes.SCOPES)
        self.requests = []  # (method, path without its query, parsed body or None)
        self.statuses = []  # of the replies; None for one that was lost
        self.writes = []  # (id, properties as sent)
        self.creates_and_deletes = []  # those of the requests, allowed or not
        self.unindexed = set()  # IDs that search has not caught up with
        self.refused = {}
        self.distortions = {}
        self.before_write = self.on_write = None  # called with no arguments
        self._limits = Limits()
        self._updates = 0
        self._faults = {}

    def limit(self, requests, seconds):
        self._limits.burst = Window(requests, seconds)

    def limit_search(self, requests, seconds=1):
        """Until this is called, search allows HubSpot's five a second."""
        self._limits.search = Window(requests, seconds)

    def daily_limit_after(self, requests):
        self._limits.left_today = requests

    def refuse(self, company, message="A validation rule refused the value.", whole_batch=None):
        """True answers 400 and False 207. By default, 207 if every input has a trace ID."""
        self.refused[company] = (message, whole_batch)

    def distort(self, company, name, value):
        """After each update of the company, until it is removed from `distortions`."""
        self.distortions.setdefault(company, {})[name] = value

    def lose_reply(self, nth=1):
        """Here and in `fail`, batch updates count from now, leaving out 401s, 403s and 429s."""
        self._faults[self._updates + nth] = (Reply(hang_up=True), True)

    def fail(self, nth=1, status=502, lands=False):
        self._faults[self._updates + nth] = (outage(status), lands)

    def respond(self, call):
        logged = (call.method, call.path, call.body)
        self.requests.append(logged)
        try:
            endpoint, arguments, scopes = routes.route(call)
            if endpoint in routes.CREATE_OR_DELETE:
                self.creates_and_deletes.append(logged)
            routes.admit(call, scopes, self.scopes)
            reply = self._within_limits(endpoint, call, arguments)
        except Refusal as refusal:
            reply = refusal.reply()
        self.statuses.append(None if reply.hang_up else reply.status)
        return reply

    def _within_limits(self, endpoint, call, arguments):
        with self.lock:
            reply = self._limits.refusal(endpoint is search)
            headers = self._limits.headers(endpoint is search)
        if reply is None and endpoint is update_batch:
            reply = self._update(call)
        elif reply is None:
            reply = self._run(endpoint, call, *arguments)
        return replace(reply, headers={**headers, **reply.headers})

    def _update(self, call):
        with self.lock:
            self._updates += 1
            instead, lands = self._faults.pop(self._updates, (None, True))
        if not lands:
            return instead
        # The hooks run outside the lock, so that they can use the portal.
        if self.before_write:
            self.before_write()
        reply = self._run(update_batch, call)
        if self.on_write and reply.status < 400:
            self.on_write()
        return instead or reply

    def _run(self, endpoint, *arguments):
        try:
            with self.lock:
                return endpoint(self, *arguments)
        except Refusal as refusal:
            return refusal.reply()


class _ApiHandler(Handler):
    def do_GET(self):
        length = int(self.headers.get("Content-Length", 0))
        if len(content := self.rfile.read(length)) < length:  # the client died mid-request
            self.close_connection = True
            return
        call = routes.Call(self.command, self.path, self.headers, content)
        self.answer(self.server.respond(call))

    do_POST = do_PUT = do_PATCH = do_DELETE = do_GET
