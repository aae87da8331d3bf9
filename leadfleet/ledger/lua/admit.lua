-- Add domains to the run. One that is known already keeps its state, so nothing is paid twice.
local version, list, position = ARGV[1], ARGV[2], tonumber(ARGV[3])

-- Another command has opened the run with other input since this one did.
if call('HGET', run, 'version') ~= version or call('HGET', run, 'list') ~= list then
  return 'replaced'
end
for domain in string.gmatch(ARGV[4], '%S+') do
  local j = job(version, domain)
  position = position + 1
  if call('SADD', j.listed, domain) == 1 then
    if call('HSETNX', j.entry, 'status', 'queued') == 1 then
      call('HINCRBY', j.counts, 'queued', 1)
      call('ZADD', j.due, position, domain)
    else
      tally(j, 1)
      if call('HGET', j.entry, 'status') == 'queued' then call('ZADD', j.due, position, domain) end
    end
  end
end
return 'ok'
