"""Defines the plain record types that every layer shares and the ledger stores."""
