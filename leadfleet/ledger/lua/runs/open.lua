-- Make a version and a stored list the run's current ones. Its domains are admitted next.
local name, version, spec, list, options, budget, new_budget, listing, whole, pass = unpack(ARGV)
local icp = cjson.decode(ARGV[11])
local about = run .. ':' .. version .. ':about'
local is_another_version = call('HGET', run, 'version') ~= version

call('HSETNX', run, 'created_at', now())
call('HSETNX', run, 'icp', icp.id)
call('HSET', run .. ':versions', version, spec)
call('HSETNX', about, 'number', call('HLEN', run .. ':versions'))
call('HSET', about, 'list', list, 'sampled_from', whole, 'opened_at', now())
call('HSET', run, 'name', name, 'state', 'running', 'why', '', 'version', version,
  'list', list, 'options', options, 'loading', version .. list)

if is_another_version then call('HDEL', run, 'pass') end
if pass ~= '' then
  begin_pass(pass)
  call('HSET', run, 'underway', 1)
end
if is_another_version and pass ~= 'refresh' then call('HDEL', run, 'pass_at') end

if pass ~= 'refresh' then
  restore_budget()
  if new_budget == '1' or call('HEXISTS', run, 'budget') == 0 then set_budget(budget) end
elseif new_budget == '1' then
  local spent = number(run, 'spent')
  call('HSETNX', run, 'budget_left', math.max(number(run, 'budget') - spent, 0))
  set_budget(spent + budget)
end
call('DEL', run .. ':outage:api', run .. ':outage:network')
if listing == 'hidden' then
  call('HSET', run, 'is_hidden', 1)
else
  local icp_id = call('HGET', run, 'icp')
  call('HSET', 'lf:icp:' .. icp_id, unpack(icp.fields))
  call('SADD', 'lf:icp:' .. icp_id .. ':runs', run_id)
  call('ZADD', 'lf:icps', now(), icp_id)
  call('ZADD', 'lf:runs', listing == 'latest' and now() or 0, run_id)
  activate()
end
return 'ok'
