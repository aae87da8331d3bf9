-- Point domains to the findings that the producer has chosen, and queue those with work left.
-- Answers the domains that have changed since they were read, which are left as they are.
local version, overtaken = ARGV[1], {}
if call('EXISTS', run) == 0 then return overtaken end

local function set_or_remove(key, field, value)
  if value and value ~= '' then call('HSET', key, field, value) else call('HDEL', key, field) end
end

local function start_a_new_round(j)
  local has_had_one = call('EXISTS', j.journal) == 1 or call('HEXISTS', j.entry, 'visit') == 1
    or visit_names(call('HGET', j.refs, j.domain))()
  if has_had_one then call('HINCRBY', j.entry, 'reopened', 1) end
end

local function end_job(j, how)
  if listed(j) then call('HSET', run, 'underway', 1) end
  call('ZREM', j.due, j.domain)
  local setback = how.setback
  move(j, 'done', setback and {'setback', setback.reason, 'detail', setback.detail} or {}, how.outcome)
  set_or_remove(j.entry, 'moved_to', setback and setback.moved_to)
  wake_waiting(j)
end

local function put(j, how)
  local status, holder = unpack(call('HMGET', j.entry, 'status', 'holder'))
  local has_ended = status == 'done' or status == 'failed'
  if how.begins_pass and call('HEXISTS', run, 'pass') == 0 then begin_pass('run') end
  -- A site that could not be read is tried again by every refresh, and is not what makes one due.
  if how.begins_pass and call('HEXISTS', j.entry, 'setback') == 0 then begin_comparing() end
  join(j, j.domain)
  set_or_remove(j.rechecks, j.domain, how.recheck)
  if how.restarts then start_a_new_round(j) end
  if how.restarts or has_ended then call('HDEL', j.entry, 'attempts', 'crashes') end

  -- Its worker learns of this from the revision, and hands the job back.
  if status == 'running' then return move(j, status, {'holder', holder}, how.outcome) end

  if call('HGET', j.entry, 'batch') == 'ready' then leave_batch(j) end
  if how.location then
    set_or_remove(j.entry, 'site', how.location.site)
    set_or_remove(j.entry, 'follow', how.location.follows)
  end
  if not how.needs_work then
    end_job(j, how)
    count_for_refresh('updated')
  elseif has_ended then
    if status == 'failed' then call('HSETNX', j.before, j.domain, '') end
    call('HDEL', j.entry, 'token')
    -- Those that an earlier refresh had no budget for go first, or they might never be read.
    queue(j, number(run, 'refreshes'), how.outcome)
  else
    move(j, 'queued', {}, how.outcome)
  end
end

for i = 2, #ARGV, 2 do
  local how, refs = cjson.decode(ARGV[i]), ARGV[i + 1]
  local j = job(version, how.domain)
  if number(j.entry, 'revision') == how.revision and visits_exist(j, refs) then
    how.outcome.refs = refs ~= '' and refs
    put(j, how)
  else
    table.insert(overtaken, j.domain)
  end
end
record_if_finished()
return overtaken
