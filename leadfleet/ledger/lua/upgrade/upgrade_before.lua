-- Replace the note that a domain had before the last pass with references to its findings.
local j, refs, name, visit = job(ARGV[1], ARGV[2]), unpack(ARGV, 3, 5)
if call('HDEL', run .. ':' .. j.version .. ':before', j.domain) == 0 then return 'ok' end

if name ~= '' then
  local key, id = locate(j, name)
  call('HSET', key, 'visit:' .. id, visit)
end
hold_visits(j, refs)
call('HSET', j.before, j.domain, refs)
return 'ok'
