-- A job's domain has moved to a site that others may lead to as well. Make it the one that reads
-- the site, or queue it behind the one that does. `seen` are the ended domains whose results the
-- caller has looked at and cannot use.
local j, token, site, seen, batch = job(ARGV[1], ARGV[2]), unpack(ARGV, 3, 6)
local WHILE_LOADING, IN_CASE = 2000, 30000

local refused = refusal(j, token)
if refused then return refused end
call('HSET', j.entry, 'site', site)
touch(run)
call('HDEL', j.entry, 'waits_for')

local function waits_for_us(domain)
  for _ = 1, 10 do
    domain = call('HGET', job(j.version, domain).entry, 'waits_for')
    if not domain or domain == j.domain then return domain end
  end
  return true
end

local function wait(milliseconds)
  call('RPUSH', j.journal, batch)
  queue(j, now() + milliseconds)
  return 'waiting'
end

for _, domain in ipairs({site, call('HGET', j.readers, site) or site}) do
  local other = job(j.version, domain)
  local status = domain ~= j.domain and call('HGET', other.entry, 'status')
  if status == 'done' or status == 'failed' then
    if not string.find(seen, ' ' .. domain .. ' ', 1, true) then return 'ended' end
  elseif status and listed(other) and not waits_for_us(domain) then
    call('HSET', j.entry, 'waits_for', domain)
    call('SADD', other.waiting, j.domain)
    allow_too(domain)
    local due = tonumber(call('ZSCORE', j.due, domain))
    if due and due < FIRST_TIMESTAMP then call('ZADD', j.due, 0, domain) end
    return wait(IN_CASE) -- its end wakes this one sooner
  end
end
-- The site itself may be further down the list.
if call('HEXISTS', run, 'loading') == 1 then return wait(WHILE_LOADING) end
call('HSET', j.readers, site, j.domain)
return 'ok'
