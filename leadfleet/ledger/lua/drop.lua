-- Take domains that have left the list out of the run. Their notes stay, in case they return.
local version = ARGV[1]

for domain in string.gmatch(ARGV[2], '%S+') do
  local j = job(version, domain)
  if call('SREM', j.listed, domain) == 1 then
    tally(j, -1)
    call('ZREM', j.due, domain)
  end
end
return 'ok'
