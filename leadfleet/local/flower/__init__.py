"""Serves Flower, Celery's dashboard, read-only and adapted to following a run."""
