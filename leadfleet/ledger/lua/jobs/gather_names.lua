-- A look-up needs the model's suggestions, which are asked for many names at once. It waits for
-- others to join it. The one that completes the group asks for all, and gets their keys as answer.
local j, token, batch = job(ARGV[1], ARGV[2]), ARGV[3], ARGV[6]
local size, patience = tonumber(ARGV[4]), tonumber(ARGV[5])
local gathering = run .. ':' .. j.version .. ':gathering'
local IN_CASE = 30000

local refused = refusal(j, token)
if refused then return refused end
if call('HEXISTS', run .. ':suggestions', j.domain) == 1 then return 'answered' end
local own_group, asker = unpack(call('HMGET', j.entry, 'asks_for', 'waits_for'))
if own_group then return own_group end

local function is_at_work(other)
  local status = call('HGET', other.entry, 'status')
  return (status == 'queued' or status == 'running') and listed(other)
end

local function wait_until(time)
  call('RPUSH', j.journal, batch)
  queue(j, time)
  return 'waiting'
end

-- The asker's answer, or its end, wakes this one sooner.
if asker and is_at_work(job(j.version, asker)) then return wait_until(now() + IN_CASE) end

call('ZADD', gathering, 'NX', now(), j.domain)
local gathered = call('ZCARD', gathering)
local due = tonumber(call('ZRANGE', gathering, 0, 0, 'WITHSCORES')[2]) + patience
local more_may_come = number(j.counts, 'queued') + number(j.counts, 'running') > gathered
if gathered < size and more_may_come and due > now() then return wait_until(due) end

call('ZREM', gathering, j.domain)
local group = {j.domain}
for _, key in ipairs(call('ZRANGE', gathering, 0, size - 2)) do
  local other = job(j.version, key)
  call('ZREM', gathering, key)
  if is_at_work(other) then
    call('HSET', other.entry, 'waits_for', j.domain)
    call('SADD', j.waiting, key)
    table.insert(group, key)
  end
end
call('HSET', j.entry, 'asks_for', table.concat(group, ' '))
return table.concat(group, ' ')
