-- Add rows to the end of the run's list and admit their domains, once for each request.
local request = KEYS[2]
local fingerprint, keep_s, version, list, was, header, domains, rows_to_tell_of = unpack(ARGV, 1, 8)
local rows = run .. ':rows:' .. list

if call('EXISTS', request) == 1 then return 'repeated' end
local is = list_state(list)
if is ~= was or call('HGET', run, 'version') ~= version or call('HGET', run, 'list') ~= list then
  return 'changed'
end

call('SET', request, fingerprint, 'EX', keep_s)
call('HSET', run, 'has_added_rows', 1)
call('HSET', rows, 'header', header)
for i = 9, #ARGV, 3 do
  call('HSET', rows, ARGV[i], ARGV[i + 1])
  call('HSET', rows .. ':homes', ARGV[i], ARGV[i + 2])
end
for domain in string.gmatch(domains, '%S+') do admit(job(version, domain), 0) end
local webhook = webhook_of(run)
for row in string.gmatch(webhook and rows_to_tell_of or '', '%d+') do
  call('HSET', add_event(webhook, {run}), 'row', row) -- its sender waits for the row's result
end
activate()
record_if_finished()
return 'ok'
