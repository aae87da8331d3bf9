-- Choose the jobs to send: lapsed leases at once, then what is due, until the window is full.
-- The caller publishes them; if it dies first, they are found as lost.
local window, grace = tonumber(ARGV[1]), tonumber(ARGV[2])
local leases, sent, resent = run .. ':leases', run .. ':sent', run .. ':resent'
local time, urgent, fresh = now(), {}, {}

local state, version, loading = unpack(call('HMGET', run, 'state', 'version', 'loading'))
local due, ready = job(version or '', '').due, job(version or '', '').ready

-- Answer a window of the domains for which alone the run was resumed. Pause it once all have ended.
local function unfinished_among(only)
  local domains = {}
  for _, domain in ipairs(call('SRANDMEMBER', only, window)) do
    local j = job(version, domain)
    local status = listed(j) and call('HGET', j.entry, 'status')
    if status == 'queued' or status == 'running' then
      table.insert(domains, domain)
    else
      call('SREM', only, domain)
    end
  end
  if call('EXISTS', only) == 0 then pause('user', 'It went on only for those that were tried again.') end
  return domains
end

local is_limited = state == 'running' and call('EXISTS', run .. ':only') == 1
local allowed = is_limited and unfinished_among(run .. ':only')
local feeding = state == 'running' and (loading or call('EXISTS', due, ready) > 0)
if not feeding and call('EXISTS', leases, sent, resent, run .. ':batches') == 0 then
  call('SREM', 'lf:active', run_id)
  return {urgent, fresh}
end

local function resend(id)
  call('ZADD', resent, time, id)
  table.insert(urgent, id)
end

-- After a gap in the sweeps, Redis or the whole machine was away and the workers may be fine:
-- give them time to renew before their leases are taken.
if time - number(run, 'swept_at') > grace then call('HSET', run, 'woke_at', time) end
call('HSET', run, 'swept_at', time)
if time - number(run, 'woke_at') > grace then
  for _, id in ipairs(call('ZRANGE', leases, 0, time, 'BYSCORE')) do
    if not call('ZSCORE', resent, id) then resend(id) end
  end
end

if call('LLEN', run .. ':queue') == 0 then
  for _, id in ipairs(call('ZRANGE', resent, 0, time - grace, 'BYSCORE')) do resend(id) end
end

-- Every message sent before the mark had left the queue a grace period ago, since the queue was
-- empty or a later message was claimed. One that is still unclaimed is lost.
if time - number(run, 'marked_at') > grace then
  for _, id in ipairs(call('ZRANGE', sent, 0, number(run, 'mark') - 1, 'BYSCORE')) do
    local j = job(string.match(id, '(%S+) (%S+)'))
    call('ZREM', sent, id)
    call('ZADD', j.due, 'NX', 0, j.domain)
  end
  local empty = call('LLEN', run .. ':queue/1') == 0
  call('HSET', run, 'marked_at', time, 'mark', empty and time or number(run, 'last_claimed'))
end

local room = window - call('ZCARD', sent)
-- While requests pile up for a batch, no new site is read: only what has its answer goes on.
local most_ready = call('GET', run .. ':wait') == 'budget' and 0 or 5000
local due_by = call('ZCARD', ready) <= most_ready and time or 0

local function next_due()
  if not is_limited then return call('ZRANGE', due, 0, due_by, 'BYSCORE', 'LIMIT', 0, room) end
  local domains = {}
  for _, domain in ipairs(allowed) do
    local due_at = tonumber(call('ZSCORE', due, domain))
    if due_at and due_at <= due_by and #domains < room then table.insert(domains, domain) end
  end
  return domains
end

if state == 'running' and room > 0 then
  for _, domain in ipairs(next_due()) do
    call('ZREM', due, domain)
    call('ZADD', sent, time, version .. ' ' .. domain)
    table.insert(fresh, version .. ' ' .. domain)
  end
end
return {urgent, fresh}
