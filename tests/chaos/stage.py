"""The processes of a trial: Redis, two workers, and a `run` with a fleet of its own."""

import psutil

from leadfleet.config.bounds import MAX_PAGES
from leadfleet.ledger.jobs import audit
from leadfleet.ledger.runs.run import Run
from leadfleet.ledger.store import Store
from leadfleet.records.journal import Attempt
from leadfleet.sandbox.messages import Say
from leadfleet.sandbox.templates import page
from tests.chaos.relay import Relay
from tests.rig import acme, eventually

LEASE_S = 4


def site():
    """Its main pages leave a question open, so the model has to ask for another: two calls in all."""
    made = acme()
    links = {"Pricing": "/pricing", "Start free trial": "/signup"}
    made.pages["/"] = page("Acme", "Do your best work, with less fuss.", links=links)
    made.pages["/how"] = page("How", "Acme is planning software for design teams.")
    made.pages["*"] = page("More", "Yet another page about nothing at all.")
    return made


def too_many_pages():
    paths = ("/how", *(f"/{number}" for number in range(MAX_PAGES)))
    return Say(calls=tuple(("fetch_page", {"url": path}) for path in paths))


class Stage:
    def __init__(self, shell, world, slots, options=()):
        self.options = options
        self.shell, self.world, self.slots = shell, world, slots
        self.redis = shell.shared_redis()
        direct = shell.env["LEADFLEET_REDIS_URL"]
        self.store = Store(direct, 60)
        self.run = Run(self.store, "leads")
        self.relay = Relay(shell.redis_port)
        self.relayed = direct.replace(f":{shell.redis_port}/", f":{self.relay.port}/")
        shell.env |= {"LEADFLEET_LEASE_S": str(LEASE_S), "LEADFLEET_CONCURRENCY": str(slots)}
        self.workers, self.runs = [], []
        self.poisoned = set()
        self.recoveries_s = []

    def start_worker(self, number):
        # The first one reaches Redis through the relay.
        env = {"LEADFLEET_REDIS_URL": self.relayed} if number == 0 else {}
        return self.shell.start("worker", **env)

    def start_run(self, *options):
        self.runs.append(self.shell.start("run", "leads.csv", *self.options, *options))
        return self.runs[-1]

    def revive(self):
        """As a service manager would."""
        for number, worker in enumerate(self.workers):
            if worker.poll() is not None:
                self.workers[number] = self.start_worker(number)

    def until(self, condition, seconds=120):
        return eventually(lambda: self.revive() or condition(), seconds)

    def processes(self):
        """Every living leadfleet process that this trial started."""
        found = []
        for process in (*self.workers, *self.runs):
            try:
                parent = psutil.Process(process.pid) if process.poll() is None else None
                found += [parent, *parent.children(recursive=True)] if parent else []
            except psutil.NoSuchProcess:
                continue
        return found

    def holder(self, domain):
        attempts = [
            event for event in audit.journal(self.run, domain) if isinstance(event, Attempt)
        ]
        return int(attempts[-1].worker.partition("@")[0]) if attempts else None

    def leased(self):
        jobs = self.store.command("ZRANGE", f"{self.run.key}:leases", 0, -1)
        return [job.decode().split()[1] for job in jobs]

    def held_by(self, worker):
        return [domain for domain in self.leased() if self.holder(domain) == worker.pid]

    def busy_worker(self, dice):
        return self.until(
            lambda: next((w for w in dice.sample(self.workers, 2) if self.held_by(w)), None)
        )

    def lose_leases(self, worker):
        """Wait until other workers have taken all that this one held."""
        self.until(lambda: not self.held_by(worker))
