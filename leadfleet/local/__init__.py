"""Starting and stopping Redis, workers and Flower on one machine."""
