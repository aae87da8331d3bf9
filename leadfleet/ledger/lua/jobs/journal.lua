-- Read a job's journal: the part that its latest visit holds, and the batches of events since.
local j = job(ARGV[1], ARGV[2])
return {kept_journal(j), call('LRANGE', j.journal, 0, -1)}
