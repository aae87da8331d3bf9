-- Replace a run's own pages of a domain with the company's snapshot, and its journals, given as
-- "version, events", with ones that refer to that.
local domain, snapshot, lasts = unpack(ARGV, 1, 3)
local any = job('', domain)

join(any, domain)
write_snapshot(domain, snapshot, lasts)
call('UNLINK', any.pages)
for i = 4, #ARGV, 2 do
  local j = job(ARGV[i], domain)
  call('DEL', j.journal)
  call('RPUSH', j.journal, ARGV[i + 1])
end
return 'ok'
