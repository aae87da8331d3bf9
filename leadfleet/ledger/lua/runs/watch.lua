-- Change a run's schedule, unless the run has been deleted. `action` says how.
local action = ARGV[1]
local watch = run .. ':watch'
if call('EXISTS', run) == 0 then return 'gone' end

if action == 'on' then
  local every, budget = tonumber(ARGV[2]), ARGV[3]
  if number(watch, 'every') ~= every then call('ZADD', 'lf:watches', now() + every, run_id) end
  call('HSET', watch, 'every', every, 'budget', budget)
  return 'ok'
end

local due_at = tonumber(call('ZSCORE', 'lf:watches', run_id))
if not due_at then return 'off' end

if action == 'begin' then
  -- A period that was cut short keeps its mark, so that it cannot spend its budget twice.
  if due_at > now() then return 'early' end
  call('HSETNX', watch, 'spent_before', number(run, 'spent'))
  return math.max(number(watch, 'budget') - number(run, 'spent') + number(watch, 'spent_before'), 0)
elseif action == 'begun' and call('HDEL', watch, 'spent_before') == 1 then
  -- The next time is on the same day of the week, and at least half a period away. So any number
  -- of missed periods is made up for once.
  local every = number(watch, 'every')
  local periods = math.ceil((now() + every / 2 - due_at) / every)
  call('ZADD', 'lf:watches', due_at + periods * every, run_id)
  call('HDEL', watch, 'trouble')
elseif action == 'refused' then
  if call('HEXISTS', run, 'loading') == 0 then call('HDEL', watch, 'spent_before') end
  call('HSET', watch, 'trouble', ARGV[2])
end
return 'ok'
