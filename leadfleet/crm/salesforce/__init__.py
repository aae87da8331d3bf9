"""Connects to Salesforce, and reads and updates its Accounts."""
