-- Return the event that is due first. It falls due again after a while, in case its sender dies.
local events, hold = KEYS[1], ARGV[1]

while true do
  local id = call('ZRANGE', events, 0, now(), 'BYSCORE', 'LIMIT', 0, 1)[1]
  if not id then return false end
  local event = 'lf:event:' .. id
  if call('EXISTS', event) == 1 then
    call('ZADD', events, now() + hold, id)
    call('HINCRBY', event, 'tries', 1)
    return {id, call('HGETALL', event)}
  end
  call('ZREM', events, id)
end
