-- Give the run's version another stored list, and leave its state, pass and budget as they are.
local version, list, whole, revised, revised_state = unpack(ARGV)

if call('HGET', run, 'version') ~= version then return 'changed' end
local current = call('HGET', run, 'list')
if current ~= list and (current ~= revised or list_state(revised) ~= revised_state) then
  return 'changed'
end
call('HSET', run .. ':' .. version .. ':about', 'list', list, 'sampled_from', whole)
call('HSET', run, 'list', list, 'loading', version .. list)
activate()
return 'ok'
