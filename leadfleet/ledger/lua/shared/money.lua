-- Reservations and spend, in micro-dollars.

local function settle(j, cost, doubtful)
  call('HINCRBY', run, 'reserved', 0 - number(j.entry, 'reserved'))
  call('HDEL', j.entry, 'reserved')
  call('HINCRBY', run, 'spent', cost + doubtful)
  call('HINCRBY', run, 'doubtful', doubtful)
  call('HINCRBY', j.entry, 'cost', cost + doubtful)
  touch(run)
end

-- A reservation that nobody settled may have been billed, so it counts as spent.
local function write_off(j)
  local doubtful = number(j.entry, 'reserved')
  if doubtful > 0 then settle(j, 0, doubtful) end
  return doubtful
end

local function budget_left()
  return number(run, 'budget') - number(run, 'spent') - number(run, 'batch_reserved')
end

local function release_batch_reservation(j)
  call('HINCRBY', run, 'batch_reserved', 0 - number(j.entry, 'batch_worst'))
  call('HINCRBY', run, 'in_batches', -1)
end
