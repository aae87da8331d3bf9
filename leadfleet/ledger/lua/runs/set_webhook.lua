-- Record the webhook that is set in some places. If one of them had another, that has been
-- corrected: its pending events and its runs go to this one.
local webhook = ARGV[1]

local function take_over(old)
  for _, id in ipairs(call('ZRANGE', 'lf:events:' .. old, 0, -1)) do
    call('ZADD', 'lf:events:' .. webhook, 0, id)
    call('HDEL', 'lf:event:' .. id, 'tries')
  end
  call('UNLINK', 'lf:events:' .. old)
  for _, id in ipairs(call('ZRANGE', 'lf:runs', 0, -1)) do
    local key = 'lf:run:' .. id .. ':webhook'
    if call('GET', key) == old then call('SET', key, webhook) end
  end
  if call('GET', 'lf:webhook') == old then call('SET', 'lf:webhook', webhook, 'KEEPTTL') end
end

for i = 2, #ARGV do
  local old = call('HGET', 'lf:webhooks', ARGV[i])
  if old ~= webhook then
    call('HSET', 'lf:webhooks', ARGV[i], webhook)
    if old then take_over(old) end
  end
end
return 'ok'
