-- Make a batch of the requests that are ready, if it is time to, and reserve their worst case.
local name, hold, most, most_bytes, longest_wait, account = unpack(ARGV)
local batch, time = run .. ':batch:' .. name, now()
if call('EXISTS', batch) == 1 then return call('HGETALL', batch) end -- the reply was lost
local state, version, options, loading = unpack(call('HMGET', run, 'state', 'version', 'options', 'loading'))
if state ~= 'running' or number(run, 'next_batch_at') > time then return false end
local all = job(version, '')
local ready = call('ZRANGE', all.ready, 0, most - 1, 'WITHSCORES')
if #ready == 0 then return false end

local is_wanted = cjson.decode(options).batch
local more_is_coming = loading or call('EXISTS', run .. ':leases', run .. ':sent') > 0
  or call('ZCOUNT', all.due, 0, time) > 0
local may_grow = #ready / 2 < tonumber(most) and time - ready[2] < tonumber(longest_wait)
if is_wanted and more_is_coming and may_grow then return false end

local left, room, requests = budget_left() - number(run, 'reserved'), tonumber(most_bytes), {}
local is_short_of_money = false
for i = 1, #ready, 2 do
  local j = job(version, ready[i])
  local worst = number(j.entry, 'batch_worst')
  if not (is_wanted and listed(j) and call('HGET', j.entry, 'status') == 'queued') then
    leave_batch(j)
  elseif worst > 0 and worst > left then
    is_short_of_money = true
    break
  elseif room > 0 then
    left, room = left - worst, room - number(j.entry, 'batch_bytes')
    call('ZREM', j.ready, j.domain)
    call('HSET', j.entry, 'batch', name)
    call('HINCRBY', run, 'batch_reserved', worst)
    call('HINCRBY', run, 'in_batches', 1)
    table.insert(requests, {j.domain, worst})
  end
end

if is_short_of_money then call('SET', run .. ':wait', 'budget', 'PX', 2000) end
if #requests == 0 then
  -- A batch in flight will give back most of its reservation, and an answer may end a domain.
  local may_free_more = call('EXISTS', run .. ':batches', run .. ':leases', run .. ':sent') > 0
    or call('ZCOUNT', all.due, 0, 0) > 0
  if is_short_of_money and not may_free_more then pause('budget') end
  return false
end
call('HSET', batch, 'name', name, 'version', version, 'requests', cjson.encode(requests),
  'state', 'drafted', 'account', account, 'made_at', time)
call('ZADD', run .. ':batches', time + hold, name)
return call('HGETALL', batch)
