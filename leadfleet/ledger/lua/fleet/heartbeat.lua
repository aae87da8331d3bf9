-- Store a worker's heartbeat, if one is named, and list the heartbeats that have not expired.
local time = now()

if ARGV[1] then
  call('ZADD', KEYS[1], time + ARGV[2], ARGV[1])
  call('ZREMRANGEBYSCORE', KEYS[1], 0, time)
end
return call('ZRANGE', KEYS[1], time, '+inf', 'BYSCORE')
