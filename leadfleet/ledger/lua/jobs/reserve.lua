-- Set aside the worst case of one model call, so that no number of workers can pass the budget.
local j, token, amount = job(ARGV[1], ARGV[2]), ARGV[3], tonumber(ARGV[4])
local pace, epoch = KEYS[2], tonumber(ARGV[5])

if holds(j, token) and number(j.entry, 'reserved') > 0 then return 'ok' end -- the reply was lost
local refused = refusal(j, token)
if refused then return refused end
if number(pace, 'epoch') ~= epoch then return 'slowed' end

local left = budget_left()
local reserved = number(run, 'reserved')
-- A crash turns open reservations into spend, so they may hold only a quarter of what is left.
local is_crowded = reserved > 0 and reserved + amount > left / 4
if is_crowded or (amount > left and number(run, 'batch_reserved') > 0) then
  call('SET', run .. ':wait', 'budget', 'PX', 1000, 'NX')
  -- A dead worker's reservations settle when its jobs are claimed, and that takes a free slot.
  return call('EXISTS', run .. ':resent') == 1 and 'make_way' or 'wait'
end
if amount > 0 and amount > left then
  pause('budget')
  return 'halted'
end
call('HSET', j.entry, 'reserved', amount, 'call', call('HINCRBY', run, 'calls', 1))
call('HINCRBY', run, 'reserved', amount)
return 'ok'
