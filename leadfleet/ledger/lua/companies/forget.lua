-- Take a domain out of every version of the run, with all that the run holds of it. A worker that
-- has its job is fenced off, and a request that may have been billed is counted as spent.
local domain = ARGV[1]
if call('EXISTS', run) == 0 then return 'gone' end
touch(run)

-- A batch knows its results by their places, so the request keeps its place under another name.
local function give_up_batch(j, name)
  release_batch_reservation(j)
  settle(j, 0, number(j.entry, 'batch_worst'))
  local batch = run .. ':batch:' .. name
  local requests = cjson.decode(call('HGET', batch, 'requests'))
  for place, request in ipairs(requests) do
    if request[1] == domain then request[1] = 'forgotten-' .. place end
  end
  call('HSET', batch, 'requests', cjson.encode(requests))
end

for _, version in ipairs(call('HKEYS', run .. ':versions')) do
  local j = job(version, domain)
  local batch = call('HGET', j.entry, 'batch')
  if batch and batch ~= 'ready' then give_up_batch(j, batch) end
  write_off(j)
  unlist(j)
  delete_entry(j)
  for _, key in ipairs({'leases', 'sent', 'resent'}) do call('ZREM', run .. ':' .. key, j.id) end
  for _, key in ipairs({j.due, j.ready, j.refused, j.news}) do call('ZREM', key, domain) end
  for _, key in ipairs({j.bodies, j.rechecks, j.readers}) do call('HDEL', key, domain) end
  call('SREM', j.answered, domain)
  call('SREM', run .. ':' .. version .. ':suppressed', domain)
  call('UNLINK', j.waiting, j.pages)
  local readers = call('HGETALL', j.readers)
  for i = 1, #readers, 2 do
    if readers[i + 1] == domain then call('HDEL', j.readers, readers[i]) end
  end
end

for _, queue_key in ipairs({run .. ':queue', run .. ':queue/1'}) do
  for _, message in ipairs(call('LRANGE', queue_key, 0, -1)) do
    if string.find(message, '"' .. domain .. '"', 1, true) then call('LREM', queue_key, 0, message) end
  end
end
call('HDEL', run .. ':flags', domain)
call('HDEL', run .. ':unreported', domain)
call('SREM', run .. ':sites', domain)
call('UNLINK', run .. ':witnesses', run .. ':reading')
record_if_finished()
return 'ok'
