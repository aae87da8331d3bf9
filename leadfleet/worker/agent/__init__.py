"""Runs the agent, which depends only on the model, the site and the journal that it is given."""
