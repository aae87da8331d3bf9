"""Eight weeks of a watched list from a CRM, with no command after `watch`."""

import signal
from datetime import timedelta

from leadfleet.config.icp_file import example_text
from leadfleet.config.settings import Settings
from leadfleet.ledger.runs import news, watches, webhook_events
from leadfleet.ledger.runs.run import Run
from leadfleet.local.redis_server import open_store
from leadfleet.sandbox.loopback_server import Reply
from leadfleet.sandbox.messages import call
from leadfleet.sandbox.web import MadeUpSite
from tests.ageing import age
from tests.app.receiver import Receiver
from tests.crm.steps import settings_for
from tests.rig import HIRING, SDR, employer, eventually, hold_the_model
from tests.shell import read_csv
from tests.standins.portal import Portal

RAISED = '[[criteria]]\nid = "raised"\nkind = "nice"\nquestion = "Did it raise money?"\n'
ICP = f'{example_text()}{HIRING}kind = "nice"\n{RAISED}'
SERIES_A = "We closed a $12M Series A"
NAMES = ("funded", "closes", "down", "dated", "customer", "hires", "late", "joins")
FUNDED, CLOSES, DOWN, DATED, CUSTOMER, HIRES, LATE, JOINS = (f"{n}.many.example" for n in NAMES)


class Weeks:
    """Moves the ledger's clock on, and gives what the webhook and the model then saw."""

    def __init__(self, world, store, receiver, run):
        self.world, self.store, self.receiver, self.run = world, store, receiver, run
        self.number = 0

    def begin(self, sites=None, weeks=1):
        self.number += weeks
        dated = employer(at_home=f"Updated on {self.number} March 2027")
        self.world.web.sites |= {DATED: dated, **(sites or {})}
        self.world.api.calls.clear()
        self.receiver.got.clear()
        age(self.store, None, timedelta(weeks=weeks))

    def end(self):
        """Return the companies of each message, and those that the model was asked about."""
        eventually(self._is_quiet)
        events = dict(self.receiver.got).values()
        told = [[company["domain"] for company in event["data"]["changes"]] for event in events]
        return told, {made.domain for made in self.world.api.calls}

    def go_by(self, sites=None):
        self.begin(sites)
        return self.end()

    def _is_quiet(self):
        run = self.run
        is_done = not watches.watch_of(run).is_due and watches.last_refresh(run).is_finished
        return is_done and not news.has_unreported(run) and not webhook_events.undelivered(run)


def test_each_change_is_reported_once_and_no_unchanged_site_costs_a_call(shell, world):
    home = Settings(home=shell.env["LEADFLEET_HOME"])
    with Portal() as portal, Receiver() as receiver, open_store(home) as store:
        shell.env |= settings_for(portal) | receiver.environment
        shell.env |= {"LEADFLEET_LEASE_S": "2", "LEADFLEET_MAX_ATTEMPTS": "1"}
        ids = {f"{name}.many.example": portal.add(f"{name}.many.example") for name in NAMES}
        world.web.sites |= dict.fromkeys(ids, employer())
        world.web.sites[DATED] = employer(at_home="Updated on 28 February 2027")
        portal.save_list("Targets", [ids[domain] for domain in ids if domain != JOINS])
        portal.save_list("Customers", [portal.add("old.example")])
        (shell.folder / "icp.toml").write_text(ICP)
        shell("run", "hubspot:Targets", "--suppress", "hubspot:Customers", "--name", "targets")
        shell("watch", "targets", "--every", "7d", "--budget", "1")
        server = shell.start("review")
        run = Run(store, "targets")
        weeks = Weeks(world, store, receiver, run)

        raised = {"id": "raised", "verdict": "met", "quote": SERIES_A}
        world.api.script(FUNDED, call("write_note", criteria=[raised]))
        assert weeks.go_by({FUNDED: employer(at_home=SERIES_A)}) == ([[FUNDED]], {FUNDED})

        closed = employer(at_home="We have closed our doors.")
        down = MadeUpSite({"/": Reply(status=503)})
        assert weeks.go_by({CLOSES: closed, DOWN: down}) == ([[CLOSES]], {CLOSES})
        assert watches.last_refresh(run).unread == 1

        portal.save_list("Customers", [ids[CUSTOMER]])
        portal.save_list("Targets", list(ids.values()))
        assert weeks.go_by({DOWN: employer(), CUSTOMER: employer(SDR)}) == ([[JOINS]], {JOINS})

        arrived, release = hold_the_model(world)
        weeks.begin({HIRES: employer(SDR)})
        assert arrived.wait(60)
        server.kill()
        server.wait()
        release.set()
        server = shell.start("review")
        assert weeks.end() == ([[HIRES]], {HIRES})

        refreshes = int(store.command("HGET", run.key, "refreshes"))
        server.send_signal(signal.SIGSTOP)
        weeks.begin({LATE: employer(SDR)}, weeks=3)
        server.send_signal(signal.SIGCONT)
        assert weeks.end() == ([[LATE]], {LATE})
        assert int(store.command("HGET", run.key, "refreshes")) == refreshes + 1

        assert (weeks.go_by(), weeks.number) == (([], set()), 8)
        output = run.options().out
        eventually(lambda: "hiring: met" in output.read_text(encoding="utf-8-sig"))
        segments = {row["lf_domain"]: row["lf_segment"] for row in read_csv(output)}
        assert segments == dict.fromkeys(ids, "fit") | {CLOSES: "not_fit", CUSTOMER: ""}
