"""The faults. Each takes the stage and seeded dice, and touches only the trial's own processes."""

import signal
import time
from contextlib import suppress

import psutil

from leadfleet.ledger.runs.deletion import delete_run
from leadfleet.sandbox.batch_standin import EXPIRED
from leadfleet.sandbox.loopback_server import Reply
from leadfleet.sandbox.messages import error
from leadfleet.sandbox.web import MadeUpSite
from tests.chaos.stage import LEASE_S


def kill_a_worker(stage, dice):
    worker = stage.busy_worker(dice)
    worker.kill()
    killed_at = time.monotonic()
    stage.lose_leases(worker)
    stage.recoveries_s.append(time.monotonic() - killed_at)


def freeze_a_worker_past_its_lease(stage, dice):
    worker = stage.busy_worker(dice)
    worker.send_signal(signal.SIGSTOP)
    try:
        stage.lose_leases(worker)
    finally:
        worker.send_signal(signal.SIGCONT)


def sigterm_a_worker(stage, dice):
    code = -signal.SIGKILL
    while code == -signal.SIGKILL:  # a poisoned domain got there first
        worker = stage.busy_worker(dice)
        worker.terminate()
        code = worker.wait(60)
    assert code == 0, f"exit code {code}"
    assert not stage.held_by(worker), "it kept a lease"


def kill_run(stage, dice):
    for run in stage.runs:
        run.kill()
    stage.start_run()


def start_a_second_run(stage, dice):
    stage.start_run()


def close_the_lid(stage, dice):
    everything = [*stage.processes(), psutil.Process(stage.redis.pid)]
    for process in everything:
        with suppress(psutil.NoSuchProcess):
            process.suspend()
    time.sleep(LEASE_S + 1)
    for process in dice.sample(everything, len(everything)):
        with suppress(psutil.NoSuchProcess):
            process.resume()


def kill_redis(stage, dice):
    stage.redis.kill()
    stage.redis.wait()
    time.sleep(dice.uniform(0.5, 2))
    stage.redis = stage.shell.shared_redis()


def fill_redis(stage, dice):
    stage.store.command("CONFIG", "SET", "maxmemory", 1)
    time.sleep(dice.uniform(1, 3))
    stage.store.command("CONFIG", "SET", "maxmemory", 0)


def lose_replies(stage, dice):
    stage.relay.to_lose = 30
    stage.until(lambda: stage.relay.to_lose <= 0)


def delete_messages(stage, dice):
    stage.until(lambda: stage.store.command("DEL", f"{stage.run.key}:queue/1"))


def double_messages(stage, dice):
    queue = f"{stage.run.key}:queue/1"
    next_up = stage.until(lambda: stage.store.command("LRANGE", queue, -40, -1))
    # A copy needs a delivery tag of its own, as a message that was published twice has.
    tagged = [
        message.replace(b'"delivery_tag": "', b'"delivery_tag": "copy-') for message in next_up
    ]
    stage.store.command("RPUSH", queue, *tagged)


def poison_a_domain(stage, dice):
    """Its home page kills whichever worker asks for it."""
    seen = {visit.host for visit in stage.world.web.visits} | stage.poisoned
    listed = [d for d in stage.world.web.sites if d.startswith("firm")]
    domain = dice.choice([d for d in listed if d not in seen][2 * stage.slots :][:40])

    def kill_the_reader():
        pid = stage.holder(domain)
        for process in stage.processes():
            if process.pid == pid:
                process.kill()
        return Reply(hang_up=True, delay_s=1)

    stage.poisoned.add(domain)
    stage.world.web.sites[domain] = MadeUpSite({"/": kill_the_reader})


def kill_the_producer_in_mid_enqueue(stage):
    """The first fault of every trial. Tries again if the producer was too quick."""
    while True:
        producer = stage.shell.start("enqueue", "leads.csv", *stage.options)
        while producer.poll() is None and not stage.run.exists():
            pass
        producer.kill()
        producer.wait()
        assert stage.run.exists(), producer.output
        if stage.run.status().loading:
            return
        delete_run(stage.run)


def lose_a_batchs_reply(stage, dice):
    def among_a_strangers(create):
        create()
        size = len(stage.world.api.batches.made[-1].requests)
        stage.world.api.batches.create([{"custom_id": f"n{n}", "params": {}} for n in range(size)])
        return Reply(hang_up=True)

    _at_the_next_batch(stage, among_a_strangers)


def kill_a_batchs_sender(stage, dice):
    lands = dice.random() < 0.7

    def kill_every_worker(create):
        reply = create() if lands else Reply(hang_up=True)
        for process in stage.processes():
            with suppress(psutil.NoSuchProcess):
                if "worker" in process.cmdline():
                    process.kill()
        return reply

    _at_the_next_batch(stage, kill_every_worker)


def expire_and_fail_requests(stage, dice):
    seen = {call.domain for call in stage.world.api.calls}
    for domain in [d for d in stage.world.web.sites if d not in seen][:40]:
        stage.world.api.script(domain, dice.choice([EXPIRED, error(500), error(529)]))


def _at_the_next_batch(stage, step):
    stage.world.api.batches.script.append(step)
    stage.until(lambda: not stage.world.api.batches.script)


BATCH_KINDS = (lose_a_batchs_reply, kill_a_batchs_sender, expire_and_fail_requests)
KINDS = (
    kill_a_worker,
    freeze_a_worker_past_its_lease,
    sigterm_a_worker,
    kill_run,
    start_a_second_run,
    close_the_lid,
    kill_redis,
    fill_redis,
    lose_replies,
    delete_messages,
    double_messages,
    poison_a_domain,
)
