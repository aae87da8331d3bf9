"""The bounded agent. It is handed a model, a site and a journal, and knows no more."""
