-- Functions that put jobs on the list and in the queue, and take them out.

local function queue(j, due_at, outcome)
  move(j, 'queued', {}, outcome)
  if listed(j) then
    call('HSET', run, 'underway', 1)
    call('ZADD', j.due, due_at, j.domain)
    activate()
  end
end

-- A domain that is known already keeps its state, so nothing is paid twice.
local function admit(j, position)
  if call('SADD', j.listed, j.domain) == 0 then return end
  call('HSET', run, 'underway', 1)
  call('HDEL', j.entry, 'suppressed')
  call('HSETNX', j.entry, 'status', 'queued')
  join(j, j.domain)
  tally(j, 1)
  if call('HGET', j.entry, 'status') == 'queued' then call('ZADD', j.due, position, j.domain) end
end

local function wake_waiting(j)
  for _, domain in ipairs(call('SMEMBERS', j.waiting)) do
    if call('HDEL', job(j.version, domain).entry, 'waits_for') == 1 then
      call('ZADD', j.due, 'XX', 0, domain)
    end
  end
  call('DEL', j.waiting)
end

local function unlist(j)
  if call('SREM', j.listed, j.domain) == 1 then
    tally(j, -1)
    call('ZREM', j.due, j.domain)
    call('SREM', run .. ':new_fits', j.domain)
    wake_waiting(j)
  end
end

-- A verdict outlasts a failure, which is then noted beside it. A note that the site had nothing to
-- judge has no score, and gives way.
local function fail(j, reason, detail, outcome)
  outcome = outcome or {}
  if outcome.summary or call('HEXISTS', j.entry, 'score') == 1 then
    move(j, 'done', {'setback', reason, 'detail', detail}, outcome)
  else
    outcome.summary = {}
    move(j, 'failed', {'reason', reason, 'detail', detail}, outcome)
  end
end

-- A job that is in a batch, or ready for one, is queued but not due. This makes it due again.
local function leave_batch(j)
  call('ZREM', j.ready, j.domain)
  call('HDEL', j.bodies, j.domain)
  call('HDEL', j.entry, 'batch', 'batch_worst', 'batch_bytes')
  if call('HGET', j.entry, 'status') == 'queued' and listed(j) then
    call('ZADD', j.due, 0, j.domain)
  end
end
