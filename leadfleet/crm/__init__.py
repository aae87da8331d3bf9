"""Writes verdicts to a CRM, and undoes those writes. A person runs this; the model never can."""
