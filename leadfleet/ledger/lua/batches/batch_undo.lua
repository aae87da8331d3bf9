-- Drop a batch that the API does not have. Its requests wait for another, made after a delay.
local name, state, delay = unpack(ARGV)
local batch = run .. ':batch:' .. name
local is, version, requests = unpack(call('HMGET', batch, 'state', 'version', 'requests'))
if is ~= state then return 'ok' end
for _, request in ipairs(cjson.decode(requests)) do
  local j = job(version, request[1])
  if call('HGET', j.entry, 'batch') == name then
    release_batch_reservation(j)
    call('HSET', j.entry, 'batch', 'ready')
    call('ZADD', j.ready, 0, j.domain)
  end
end
call('HSET', run, 'next_batch_at', now() + delay)
call('DEL', batch)
call('ZREM', run .. ':batches', name)
return 'ok'
