-- Add rows to the end of the run's list and admit their domains, once for each request.
local request = KEYS[2]
local fingerprint, keep_s, version, list, was, header, domains = unpack(ARGV, 1, 7)
local rows = run .. ':rows:' .. list

if call('EXISTS', request) == 1 then return 'repeated' end
local is = list_state(list)
if is ~= was or call('HGET', run, 'version') ~= version or call('HGET', run, 'list') ~= list then
  return 'changed'
end

call('SET', request, fingerprint, 'EX', keep_s)
call('HSET', run, 'has_added_rows', 1)
call('HSET', rows, 'header', header)
for i = 8, #ARGV, 3 do
  call('HSET', rows, ARGV[i], ARGV[i + 1])
  call('HSET', rows .. ':homes', ARGV[i], ARGV[i + 2])
end
for domain in string.gmatch(domains, '%S+') do admit(job(version, domain), 0) end
activate()
record_if_finished()
return 'ok'
