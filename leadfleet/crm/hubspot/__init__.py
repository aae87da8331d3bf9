"""Connects to HubSpot, and reads and updates its companies."""
