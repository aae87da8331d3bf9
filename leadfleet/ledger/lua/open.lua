-- Make a version and a stored list the run's current ones. Its domains are admitted next.
local name, version, spec, list, options, budget, new_budget, shared = unpack(ARGV)

call('HSET', run .. ':versions', version, spec)
call('HSET', run, 'name', name, 'state', 'running', 'why', '', 'version', version,
  'list', list, 'options', options, 'loading', version .. list)
call(new_budget == '1' and 'HSET' or 'HSETNX', run, 'budget', budget)
call('DEL', run .. ':outage:api', run .. ':outage:network')
if shared == '1' then
  call('ZADD', 'lf:runs', now(), string.match(run, '[^:]+$'))
  activate()
end
return 'ok'
