-- Make a version and a stored list the run's current ones. Its domains are admitted next.
local name, version, spec, list, options, budget, new_budget, listing, whole, pass = unpack(ARGV)
local icp = cjson.decode(ARGV[11])
local about = run .. ':' .. version .. ':about'
local is_another_version = call('HGET', run, 'version') ~= version

-- The list was made from a stored one, and would drop the leads that were added to that since.
local revised, revised_state = ARGV[12], ARGV[13]
if revised ~= '' and call('HGET', about, 'list') ~= list and list_state(revised) ~= revised_state then
  return 'changed'
end

call('HSETNX', run, 'created_at', now())
call('HSETNX', about, 'icp', icp.id)
local earlier = call('HGET', run, 'version')
if earlier and is_another_version and icp_of(earlier) == icp_of(version) then
  local news = job(version, '').news
  call('ZUNIONSTORE', news, 2, news, job(earlier, '').news, 'AGGREGATE', 'MAX')
end
call('HSET', run .. ':versions', version, spec)
call('HSETNX', about, 'number', call('HLEN', run .. ':versions'))
call('HSET', about, 'list', list, 'sampled_from', whole, 'opened_at', now())
call('HSET', run, 'name', name, 'state', 'running', 'why', '', 'version', version,
  'list', list, 'options', options, 'loading', version .. list)

call('HDEL', run, 'ends_quietly')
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
  local report = run .. ':refresh'
  call('HINCRBY', run, 'refreshes', 1)
  call('DEL', report)
  call('HSET', report, 'at', now(), 'spent_before', spent)
  if call('HEXISTS', run .. ':watch', 'spent_before') == 1 then call('HSET', report, 'is_scheduled', 1) end
end
-- A refresh that goes back from a sample has no diff to keep.
if is_another_version then begin_comparing() end
call('DEL', run .. ':outage:api', run .. ':outage:network', run .. ':only')
if listing ~= 'latest' then call('HSET', run, 'has_own_history', 1) end
if listing ~= 'hidden' then
  local icp_id = icp_of(version)
  local record = 'lf:icp:' .. icp_id
  local is_a_new_run = call('SADD', record .. ':runs', run_id) == 1
  local latest_before = call('HGET', record, 'latest')
  call('HSET', record, unpack(icp.fields))
  -- The order decides which of two equal ICPs a new run gets, so a mere repeat leaves it alone.
  if is_a_new_run or call('HGET', record, 'latest') ~= latest_before then
    call('ZADD', 'lf:icps', now(), icp_id)
  end
  call('ZADD', 'lf:runs', listing == 'latest' and now() or 0, run_id)
  activate()
end
return 'ok'
