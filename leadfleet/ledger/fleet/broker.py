"""Configures Celery, and feeds its queue from the ledger.

A message is only a hint that a job may be due, so one may be lost or repeated without harm.
"""

import ssl
from urllib.parse import parse_qs, urlsplit

from celery import Celery

from leadfleet.ledger import keys
from leadfleet.ledger.store import Store, milliseconds

TASK = "leadfleet.qualify"
IDLE_QUEUE = "leadfleet"  # a worker must start with some queue; each run has one of its own
WINDOW = 500  # the most messages that a run keeps in its queue
GRACE_S = 2.5  # how long a message may be out of the queue, and unclaimed, before it is lost
_URGENT, _ORDINARY = 0, 1


def celery_app(redis_url: str) -> Celery:
    """Return a Celery app whose broker is the ledger's Redis."""
    url = _broker_url(redis_url)
    uses_tls = url.startswith("rediss:")
    app = Celery("leadfleet", set_as_current=False, fixups=[])
    app.conf.update(
        broker_url=url,
        # These two outrank a CELERY_BROKER_URL that the environment holds for something else.
        broker_read_url=url,
        broker_write_url=url,
        broker_use_ssl=_tls_options(redis_url) if uses_tls else False,
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        broker_channel_error_retry=True,
        broker_transport_options={
            "priority_steps": [_URGENT, _ORDINARY],
            "sep": "/",  # it must not occur in a queue's name
            "socket_timeout": 10,
            "socket_connect_timeout": 5,
        },
        control_exchange="leadfleet",
        event_exchange="leadfleet.events",
        task_default_queue=IDLE_QUEUE,
        task_acks_late=True,
        task_ignore_result=True,
        task_publish_retry=False,
        worker_prefetch_multiplier=1,
        worker_send_task_events=True,
        worker_hijack_root_logger=False,
        worker_redirect_stdouts=False,
        worker_cancel_long_running_tasks_on_connection_loss=False,
        worker_enable_prefetch_count_reduction=False,
    )
    return app


def feed(store: Store, app: Celery, run: str) -> int:
    """Queue the run's jobs that are due and unclaimed, and return how many were sent.

    Any number of processes may call this at once.
    """
    urgent, fresh = store.script("sweep", [keys.run_key(run)], WINDOW, milliseconds(GRACE_S))
    if not (urgent or fresh):
        return 0
    with app.producer_or_acquire() as producer, producer.batch():
        for priority, jobs in ((_URGENT, urgent), (_ORDINARY, fresh)):
            for job in jobs:
                version, domain = job.decode().split()
                app.send_task(
                    TASK,
                    keys.Job(run, version, domain),
                    argsrepr=domain,  # what Flower lists and searches
                    kwargsrepr=run_label(run),
                    queue=keys.queue_name(run),
                    priority=priority,
                    producer=producer,
                    ignore_result=True,
                )
    return len(urgent) + len(fresh)


def run_label(run: str) -> str:
    """Return the text by which Flower tells a task's run. It takes it for keyword arguments."""
    return repr({"run": run})


def _tls_options(redis_url: str) -> dict[str, object]:
    options: dict[str, object] = {"ssl_cert_reqs": ssl.CERT_REQUIRED}
    for name, values in parse_qs(urlsplit(redis_url).query).items():
        if name in ("ssl_ca_certs", "ssl_certfile", "ssl_keyfile"):
            options[name] = values[0]
    return options


def _broker_url(redis_url: str) -> str:
    """Convert a redis-py URL to the form that Celery takes."""
    url = urlsplit(redis_url)
    if url.scheme == "rediss":  # with TLS options in a URL, Celery would drop those it was given
        return redis_url.partition("?")[0]
    if url.scheme != "unix":
        return redis_url
    database = parse_qs(url.query).get("db", ["0"])[0]
    return f"redis+socket://{url.netloc}{url.path}?virtual_host={database}"
