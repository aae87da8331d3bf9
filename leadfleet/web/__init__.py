"""The page: starting runs, reading their verdicts and evidence, and handing them on."""
