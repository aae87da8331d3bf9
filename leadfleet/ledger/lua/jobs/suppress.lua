-- Take domains out of the run because they lead to a suppressed one. What they have stays.
local version = ARGV[1]

for domain, site in string.gmatch(ARGV[2], '([^%s>]+)>(%S+)') do
  local j = job(version, domain)
  if call('EXISTS', j.entry) == 1 then
    unlist(j)
    if call('HSET', j.entry, 'site', site, 'suppressed', 1) > 0 then touch(run) end
    call('SADD', run .. ':' .. version .. ':suppressed', domain)
  end
end
record_if_finished()
return 'ok'
