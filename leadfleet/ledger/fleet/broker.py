"""The Celery queue. It holds a window of hints, fed from the ledger."""

import ssl
from urllib.parse import parse_qs, urlsplit

from celery import Celery

from leadfleet.ledger import keys
from leadfleet.ledger.store import Store, milliseconds

TASK = "leadfleet.qualify"
IDLE_QUEUE = "leadfleet"  # a worker must start with some queue; each run has one of its own
WINDOW = 500
GRACE_S = 2.5
_URGENT, _ORDINARY = 0, 1


def celery_app(redis_url: str) -> Celery:
    url = _broker_url(redis_url)
    app = Celery("leadfleet", set_as_current=False, fixups=[])
    app.conf.update(
        broker_url=url,
        # These two outrank a CELERY_BROKER_URL that the environment holds for something else.
        broker_read_url=url,
        broker_write_url=url,
        broker_use_ssl=url.startswith("rediss:") and _tls_options(redis_url),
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
    """Send what the run has due and nobody holds. Safe in any number of processes at once."""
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
                    queue=keys.queue_name(run),
                    priority=priority,
                    producer=producer,
                    ignore_result=True,
                )
    return len(urgent) + len(fresh)


def _tls_options(redis_url: str) -> dict[str, object]:
    given = {name: values[0] for name, values in parse_qs(urlsplit(redis_url).query).items()}
    files = {k: v for k, v in given.items() if k in ("ssl_ca_certs", "ssl_certfile", "ssl_keyfile")}
    return {"ssl_cert_reqs": ssl.CERT_REQUIRED, **files}


def _broker_url(redis_url: str) -> str:
    """Celery spells a Unix socket otherwise than redis-py does."""
    url = urlsplit(redis_url)
    if url.scheme != "unix":  # with TLS options in a URL, Celery would drop those it was given
        return redis_url.partition("?")[0] if url.scheme == "rediss" else redis_url
    database = parse_qs(url.query).get("db", ["0"])[0]
    return f"redis+socket://{url.netloc}{url.path}?virtual_host={database}"
