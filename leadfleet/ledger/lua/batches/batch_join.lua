-- Give a job back, with its next request left for a message batch. Nothing is reserved yet.
local j, token, revision, worst, size, request, events = job(ARGV[1], ARGV[2]), unpack(ARGV, 3, 8)
local refused = refusal(j, token)
if refused then return refused end
if number(j.entry, 'revision') ~= tonumber(revision) then return 'halted' end
call('RPUSH', j.journal, events)
move(j, 'queued', {'batch', 'ready', 'batch_worst', worst, 'batch_bytes', size, 'uses_batches', 1})
call('HSET', j.bodies, j.domain, request)
call('ZADD', j.ready, now(), j.domain)
keep_pages(j, 0)
activate()
return 'ok'
