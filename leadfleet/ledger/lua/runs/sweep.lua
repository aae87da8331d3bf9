-- Choose the jobs to send: lapsed leases at once, then what is due, until the window is full.
-- The caller publishes them; if it dies first, they are found as lost.
local window, grace = tonumber(ARGV[1]), tonumber(ARGV[2])
local leases, sent, resent = run .. ':leases', run .. ':sent', run .. ':resent'
local time, urgent, fresh = now(), {}, {}

local state, version, loading = unpack(call('HMGET', run, 'state', 'version', 'loading'))
local due, ready = job(version or '', '').due, job(version or '', '').ready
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
if state == 'running' and room > 0 then
  for _, domain in ipairs(call('ZRANGE', due, 0, due_by, 'BYSCORE', 'LIMIT', 0, room)) do
    call('ZREM', due, domain)
    call('ZADD', sent, time, version .. ' ' .. domain)
    table.insert(fresh, version .. ' ' .. domain)
  end
end
return {urgent, fresh}
