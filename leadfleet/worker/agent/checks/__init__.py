"""The checks by which code accepts or refuses what the model claims."""
