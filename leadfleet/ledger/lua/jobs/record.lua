-- Append a batch of events to the journal, with the pages and the charge that belong to it.
local j, token, position, batch = job(ARGV[1], ARGV[2]), ARGV[3], tonumber(ARGV[4]), ARGV[5]
local charge, cost, doubtful = ARGV[6], tonumber(ARGV[7]), tonumber(ARGV[8])

if not holds(j, token) then return 'fenced' end
if call('LLEN', j.journal) > position then return 'ok' end -- landed before; the reply was lost

call('RPUSH', j.journal, batch)
if #ARGV > 9 then
  call('HSET', j.pages, unpack(ARGV, 10))
  keep_pages(j, tonumber(ARGV[9]))
end
if charge ~= '' then settle(j, cost, doubtful) end
if charge == 'answered' then
  call('DEL', run .. ':outage:api')
  call('ZREM', j.refused, j.domain)
  call('HSET', run, 'last_answered', math.max(number(run, 'last_answered'), number(j.entry, 'call')))
end
return 'ok'
