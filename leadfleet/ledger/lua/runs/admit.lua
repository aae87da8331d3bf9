-- Add domains to the run.
local version, list, position = ARGV[1], ARGV[2], tonumber(ARGV[3])

-- Another command has opened the run with other input since this one did.
if call('HGET', run, 'version') ~= version or call('HGET', run, 'list') ~= list then
  return 'replaced'
end
for domain in string.gmatch(ARGV[4], '%S+') do
  position = position + 1
  admit(job(version, domain), position)
end
return 'ok'
