-- Return the batch that is due first. It falls due again after a while, in case its taker dies.
local batches, hold, time = run .. ':batches', ARGV[1], now()
local name = call('ZRANGE', batches, 0, time, 'BYSCORE', 'LIMIT', 0, 1)[1]
if not name then return false end
call('ZADD', batches, time + hold, name)
return call('HGETALL', run .. ':batch:' .. name)
