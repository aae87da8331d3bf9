"""Made-up companies with an address, and runs that look them up."""

from leadfleet.records.status import State
from leadfleet.results.export import whole_list
from leadfleet.sandbox.templates import self_serve
from tests.rig import PITCH, eventually

HEADER = "Company,City,Website"
OAK = "Oak Ltd,Leeds,"


def firm(name, address="1 Mill Lane, Leeds LS1 4AB"):
    """A site that fits the default ICP."""
    site = self_serve(name, PITCH, "$19 per month")
    site.pages["/"] = site.pages["/"].replace("</main>", f"</main><footer>{address}</footer>")
    return site


def drain(rig):
    """Work until the run stops running. Unlike `rig.drain`, it also takes the jobs that appear."""
    runner = rig.runner()

    def stopped():
        for domain in sorted(rig.run.domains()):
            runner.handle(rig.job(domain))
        runner.tend_batches(rig.run.id)
        return rig.run.status().state is not State.RUNNING

    eventually(stopped, 20)


def records(rig):
    return list(whole_list(rig.run).records())


def look_up(rig, *lines, header=HEADER, name="leads", icp=None, **order):
    """Run a list to its end with look-ups, and return the rows of its export."""
    text = "\n".join((header, *lines))
    rig.enqueue(text=text, name=name, icp=icp, order={"find_domains": True} | order)
    drain(rig)
    return records(rig)


def calls_with(rig, tool):
    return [call for call in rig.api.calls if call.request["tools"][0]["name"] == tool]
