-- A run's passes, pauses and end, and the events that tell of them.

local function activate()
  call('SADD', 'lf:active', run_id)
end

-- A token that changes whenever rows are added to a stored list. `StoredList.tail_state` matches it.
local function list_state(list)
  local rows = run .. ':rows:' .. list
  local size = call('HLEN', rows)
  local header, last = unpack(call('HMGET', rows, 'header', size - 2))
  return size .. ' ' .. redis.sha1hex((header or '') .. (last or ''))
end

local function take_new_fits()
  local fits, version = {}, call('HGET', run, 'version')
  for _, domain in ipairs(call('SMEMBERS', run .. ':new_fits')) do
    if not override_of(job(version, domain)) then table.insert(fits, domain) end
  end
  call('UNLINK', run .. ':new_fits')
  table.sort(fits)
  return fits
end

-- A server that was started before an address was corrected still subscribes runs to the old one.
local function webhook_of(of_run)
  local webhook = call('GET', of_run .. ':webhook') or call('GET', 'lf:webhook')
  while webhook and call('HEXISTS', 'lf:webhooks:corrected', webhook) == 1 do
    webhook = call('HGET', 'lf:webhooks:corrected', webhook)
  end
  return webhook
end

-- Answers the news that no event has named yet, as words of the form RUN/DOMAIN/TIME.
local function take_unreported(of_run)
  local key, id = of_run .. ':unreported', string.match(of_run, '[^:]+$')
  local fields, items = call('HGETALL', key), {}
  for i = 1, #fields, 2 do table.insert(items, id .. '/' .. fields[i] .. '/' .. fields[i + 1]) end
  call('UNLINK', key)
  return table.concat(items, ' ')
end

-- Put an event about these runs in the webhook's outbox, and answer its key.
local function add_event(webhook, of_runs)
  local id = redis.sha1hex(of_runs[1] .. ' ' .. now() .. ' ' .. call('INCR', 'lf:token'))
  local event, lasts = 'lf:event:' .. id, 7 * 86400000
  call('HSET', event, 'at', now(), 'runs', table.concat(of_runs, ' '))
  call('PEXPIRE', event, lasts)
  call('ZADD', 'lf:events:' .. webhook, 0, id)
  for _, of_run in ipairs(of_runs) do
    call('ZADD', of_run .. ':undelivered', now() + lasts, id)
    call('ZREMRANGEBYSCORE', of_run .. ':undelivered', 0, now())
  end
  return event
end

-- Stored in the script that changes the run, so that no crash can come between the two.
local function record_event(state)
  local webhook = webhook_of(run)
  local is_hidden = not call('ZSCORE', 'lf:runs', run_id)
  local new_fits, news = take_new_fits(), take_unreported(run)
  if is_hidden or not webhook then return end
  local event = add_event(webhook, {run})
  local counts = call('HGETALL', run .. ':' .. call('HGET', run, 'version') .. ':counts')
  call('HSET', event, 'state', state, 'counts', table.concat(counts, ' '), 'news', news)
  call('HSET', event, 'new_fit_count', #new_fits,
    'new_fits', table.concat(new_fits, ' ', 1, math.min(#new_fits, 1000)))
  for _, field in ipairs({'name', 'why', 'spent', 'doubtful', 'budget'}) do
    call('HSET', event, field, call('HGET', run, field) or 0)
  end
end

-- A pass goes over a version's domains again. One that was cut short goes on. A refresh may have
-- nothing due, so it keeps the last diff until it has something to compare.
local function begin_pass(kind)
  if call('HSET', run, 'pass', kind) == 0 then return end
  call('HSET', run, 'keeps_diff', 1)
  if kind ~= 'refresh' then begin_comparing() end
end

-- No budget is below what is spent or reserved, since that could not be kept.
local function set_budget(amount)
  local committed = number(run, 'spent') + number(run, 'reserved') + number(run, 'batch_reserved')
  call('HSET', run, 'budget', math.max(tonumber(amount), committed))
end

-- A refresh spends a budget of its own, and leaves the run what it had left.
local function restore_budget()
  local left = call('HGET', run, 'budget_left')
  if not left then return end
  set_budget(number(run, 'spent') + left)
  call('HDEL', run, 'budget_left')
  call('HSET', run .. ':refresh', 'spent_after', number(run, 'spent'))
end

local function is_a_scheduled_refresh()
  return call('HGET', run, 'pass') == 'refresh' and call('EXISTS', run .. ':watch') == 1
    and call('HEXISTS', run .. ':refresh', 'is_scheduled') == 1
end

local function record_if_finished()
  local underway, loading, state, version =
    unpack(call('HMGET', run, 'underway', 'loading', 'state', 'version'))
  if not underway or loading or state == 'cancelled' then return end
  local counts = run .. ':' .. version .. ':counts'
  if number(counts, 'queued') + number(counts, 'running') == 0 then
    local is_quiet = is_a_scheduled_refresh() or call('HEXISTS', run, 'ends_quietly') == 1
    call('HDEL', run, 'underway', 'pass', 'keeps_diff')
    restore_budget()
    -- The news of all the scheduled refreshes goes into one event, once the last has finished.
    -- A lead that came on its own has an event of its own.
    if is_quiet then call('UNLINK', run .. ':new_fits') else record_event('finished') end
  end
end

local function pause(why, detail)
  if call('HGET', run, 'state') == 'running' then
    call('HSET', run, 'state', 'paused', 'why', why, 'why_detail', detail or '')
    record_event('paused')
  end
end
