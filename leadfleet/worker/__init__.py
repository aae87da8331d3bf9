"""Runs the Celery worker, which claims a domain, reads its site and commits its findings."""
