-- Give a job back to be tried later. `attempts` is how many have failed so far.
local j, token, delay, attempts, batch = job(ARGV[1], ARGV[2]), unpack(ARGV, 3, 6)

if not holds(j, token) then return 'fenced' end
call('HSET', j.entry, 'attempts', attempts)
call('RPUSH', j.journal, batch)
write_off(j)
queue(j, tonumber(delay) > 0 and now() + delay or 0)
return 'ok'
