"""The server, its logs, and the faults that a test can arm."""

from collections import Counter
from dataclasses import replace

from leadfleet.sandbox.loopback_server import Handler, Reply, Server
from tests.standins.org import accounts, ids, routes
from tests.standins.org.records import Records
from tests.standins.org.replies import Refusal
from tests.standins.portal.limits import Window
from tests.standins.portal.replies import outage

DAILY = 100_000


class Org(Records, Server):
    CLIENT_ID = "3MVG9-stand-in-client"
    CLIENT_SECRET = "stand-in+secret/0123456789"  # wrong unless it is form-encoded
    TOKEN = "00D-stand-in!0123456789"  # how every access token starts; not one itself
    USER_ID = ids.mint("005", 1)

    def __init__(self, portal_id=None, page_size=2_000):
        Records.__init__(self)
        Server.__init__(self, _ApiHandler)
        self.portal_id = portal_id or ids.mint("00D", 1)
        self.page_size = page_size
        self.may_customize = self.may_edit = True
        self.requests = []  # (method, path without its query, parsed JSON body or None)
        self.statuses = []  # of the replies; None for one that was lost
        self.writes = []  # (id, values as sent)
        self.creates_and_deletes = []  # those of the requests; none is carried out
        self.auto_assigned = []  # IDs written without switching assignment rules off
        self.duplicates = set()  # IDs for which a duplicate rule raises an alert
        self.refused = {}
        self.distortions = {}
        self.before_write = self.on_write = None  # called with no arguments
        self.tokens = set()
        self.cursors = {}
        self.row_locks = Counter()
        self._concurrent = Window(100_000, 10)  # out of reach until a test lowers it
        self._left_today = DAILY
        self._updates = 0
        self._faults = {}

    def limit(self, requests, seconds):
        self._concurrent = Window(requests, seconds)

    def daily_limit_after(self, requests):
        """Here and in `limit`, signing in does not count."""
        self._left_today = requests

    def expire_sessions(self):
        self.tokens.clear()

    def busy(self, company, times=1):
        self.row_locks[company] = times

    def refuse(self, company, message="A validation rule refused the value.", whole_batch=None):
        """With `whole_batch`, every record sent with it fails too. The status is 200 either way."""
        self.refused[company] = (message, whole_batch)

    def distort(self, company, name, value):
        """After each update of the company, until it is removed from `distortions`."""
        self.distortions.setdefault(company, {})[name] = value

    def lose_reply(self, nth=1):
        """Here and in `fail`, updates count from now, leaving out 401s and 403s."""
        self._faults[self._updates + nth] = (Reply(hang_up=True), True)

    def fail(self, nth=1, status=502, lands=False):
        refusal = Refusal("UNKNOWN_EXCEPTION", "An unexpected error occurred.", status=status)
        reply = outage(status) if status > 500 else refusal.reply()
        self._faults[self._updates + nth] = (reply, lands)

    def respond(self, call):
        logged = (call.method, call.path, call.body)
        self.requests.append(logged)
        if routes.creates_or_deletes(call):
            self.creates_and_deletes.append(logged)
        if (call.method, call.path) == routes.SIGN_IN:
            reply = routes.sign_in(self, call)
        else:
            reply = routes.too_long(call) or self._within_limits(call)
        self.statuses.append(None if reply.hang_up else reply.status)
        return reply

    def _within_limits(self, call):
        try:
            endpoint, arguments = routes.route(self, call)
            self._count()
        except Refusal as refusal:
            return refusal.reply()
        is_update = endpoint is accounts.update
        reply = self._update(call) if is_update else self._run(endpoint, call, *arguments)
        usage = f"api-usage={DAILY - self._left_today}/{DAILY}"
        return replace(reply, headers={"Sforce-Limit-Info": usage})

    def _count(self):
        with self.lock:
            if self._left_today <= 0 or not self._concurrent.admits():
                which = "TotalRequests" if self._left_today <= 0 else "ConcurrentPerOrgLongTxn"
                raise Refusal("REQUEST_LIMIT_EXCEEDED", f"{which} Limit exceeded.", status=403)
            self._left_today -= 1

    def _update(self, call):
        with self.lock:
            self._updates += 1
            instead, lands = self._faults.pop(self._updates, (None, True))
        if not lands:
            return instead
        # The hooks run outside the lock, so that they can use the org.
        if self.before_write:
            self.before_write()
        reply = self._run(accounts.update, call)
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
