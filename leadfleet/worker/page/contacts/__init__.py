"""Finds the contact details and the people that a site gives as its own."""
