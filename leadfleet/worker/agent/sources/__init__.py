"""Answers a company's open questions from its site. The entry point is `qualifying.qualify`."""
