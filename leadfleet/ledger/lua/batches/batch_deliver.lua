-- Put results of a batch into their journals, settle them, and make their domains due.
local name, version = ARGV[1], ARGV[2]
for i = 3, #ARGV, 5 do
  local domain, kind, cost, doubtful, events = unpack(ARGV, i, i + 4)
  local j = job(version, domain)
  if call('HGET', j.entry, 'batch') == name then
    release_batch_reservation(j)
    settle(j, tonumber(cost), tonumber(doubtful))
    call('RPUSH', j.journal, events)
    if kind == 'turn' then
      call('HSET', run, 'batch_answered', 1)
      if call('HGET', j.entry, 'status') == 'queued' then call('SADD', j.answered, domain) end
    end
    leave_batch(j)
  end
end
return 'ok'
