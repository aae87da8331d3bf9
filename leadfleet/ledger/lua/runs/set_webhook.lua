-- Record the webhook that a process has, by the hashes of its folder and its host. If that place
-- had another, the address has been corrected. A server's host changes with its container, so for a
-- server the folder alone is the place.
local webhook, folder, host, is_a_server = ARGV[1], ARGV[2], ARGV[3], ARGV[4] == '1'
local place = folder .. ' ' .. host
local replaced, still_used = {}, {}

local places = call('HGETALL', 'lf:webhooks')
for i = 1, #places, 2 do
  local other, its_webhook = places[i], places[i + 1]
  local is_here = other == place or (is_a_server and string.match(other, '%S+') == folder)
  if not is_here then
    still_used[its_webhook] = true
  elseif its_webhook ~= webhook then
    replaced[its_webhook] = true
    call('HDEL', 'lf:webhooks', other)
  end
end
call('HSETNX', 'lf:webhooks', place, webhook)
call('HDEL', 'lf:webhooks:corrected', webhook)

-- While another place has the old address, it keeps all but the events that it has failed to take.
for old in pairs(replaced) do
  for _, id in ipairs(call('ZRANGE', 'lf:events:' .. old, 0, -1)) do
    if call('HDEL', 'lf:event:' .. id, 'tries') == 1 or not still_used[old] then
      call('ZREM', 'lf:events:' .. old, id)
      call('ZADD', 'lf:events:' .. webhook, 0, id)
    end
  end
  if not still_used[old] then call('HSET', 'lf:webhooks:corrected', old, webhook) end
end
return 'ok'
