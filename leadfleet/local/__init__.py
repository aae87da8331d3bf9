"""Starts and stops Redis, the workers and Flower on one machine.

A command can have three trees of processes, all of which end when the command does, or for Redis,
when the last command that uses it does. Each parent restarts only its own child:

1. The keeper (`keeper.py`) restarts Redis, which several commands may be sharing.

2. The command (`fleet.py`) restarts the supervisor, after a pause or a kill. The supervisor
(`child.py`) restarts a worker that dies, without disturbing the other workers.

3. Flower (`flower/flower_process.py`) is started once and never restarted, as no work needs it.

`process.py` only starts and kills a child. It restarts nothing.
"""
