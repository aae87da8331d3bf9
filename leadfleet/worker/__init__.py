"""The Celery worker: it claims a domain, reads its site, runs the agent and commits a note."""
