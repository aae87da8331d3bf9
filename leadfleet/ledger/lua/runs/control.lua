-- Pause, resume or cancel the run.
local state, why, budget, detail = unpack(ARGV)

if call('EXISTS', run) == 0 then return 'gone' end
if state == 'paused' then
  pause(why, detail)
elseif state == 'cancelled' then
  call('HSET', run, 'state', state, 'why', '')
elseif call('HGET', run, 'state') ~= 'cancelled' then
  call('HSET', run, 'state', 'running', 'why', '')
  if budget ~= '' then set_budget(budget) end
  call('DEL', run .. ':outage:api', run .. ':outage:network', run .. ':only')
  call('HDEL', run, 'next_batch_at')
  activate()
end
return call('HGET', run, 'state')
