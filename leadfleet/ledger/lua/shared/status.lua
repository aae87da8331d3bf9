-- Functions that change a job's status and note, and keep the counts and the index in step.

local function decisions_key(icp_id)
  return 'lf:icp:' .. icp_id .. ':decisions'
end

local function override_of(j)
  local decision = call('HGET', decisions_key(icp_of(j.version, j.run)), j.domain)
  local segment = decision and cjson.decode(decision).segment
  return type(segment) == 'string' and segment
end

-- Answers what the job's counts and its line in the index are made from.
local function line_parts(j)
  local status, segment, reason, score, company, setback, verdicts = unpack(
    call('HMGET', j.entry, 'status', 'segment', 'reason', 'score', 'company', 'setback', 'verdicts'))
  local override = override_of(j)
  local has_gone = (setback == 'parked' or setback == 'moved') and not override
  return {
    status = status, segment = segment, reason = reason, score = score, company = company,
    setback = setback, verdicts = verdicts, override = override,
    is_flagged = has_gone or call('HEXISTS', j.run .. ':flags', j.domain) == 1,
  }
end

-- Answers the job's group, and its line in the index.
local function index_line(j, parts)
  local group = table.concat({
    parts.status == 'running' and 'queued' or parts.status, parts.segment or '', parts.reason or '',
    parts.score or '', parts.override or '', parts.is_flagged and 'flagged' or '',
  }, ' ')
  return group, group .. '\t' .. j.domain .. '\t' .. (parts.company or '')
end

local function count_in_group(j, group, by)
  if call('HINCRBY', j.groups, group, by) == 0 then call('HDEL', j.groups, group) end
end

local function tally(j, by)
  local parts = line_parts(j)
  call('HINCRBY', j.counts, parts.status, by)
  for _, name in ipairs({'segment', 'reason', 'setback'}) do
    if parts[name] then call('HINCRBY', j.counts, name .. ':' .. parts[name], by) end
  end
  local group, line = index_line(j, parts)
  local changed = by > 0 and call('ZADD', j.index, 0, line) or call('ZREM', j.index, line)
  if changed == 1 then count_in_group(j, group, by) end
  touch(j.run)
end

local function tally_in_each_version(of_run, domain, by)
  touch(of_run)
  for _, version in ipairs(call('HKEYS', of_run .. ':versions')) do
    local j = job(version, domain, of_run)
    if listed(j) then tally(j, by) end
  end
end

-- Have the run's diff start from here, unless this pass has done so already.
local function begin_comparing()
  if call('HDEL', run, 'keeps_diff') == 0 or call('HEXISTS', run, 'pass') == 0 then return end
  call('HSET', run, 'pass_at', now())
  local version = call('HGET', run, 'version')
  for _, domain in ipairs(call('HKEYS', job(version, '').before)) do
    local j = job(version, domain)
    local awaits_a_verdict = call('HGET', j.before, domain) == ''
      and call('HEXISTS', j.entry, 'segment') == 0
    if not awaits_a_verdict then release_before(j) end
  end
end

-- Keep what the job pointed to before this pass, for a diff.
local function keep_before(j)
  begin_comparing()
  local refs = call('HGET', j.refs, j.domain) or ''
  if call('HSETNX', j.before, j.domain, refs) == 1 then
    hold_visits(j, refs)
    count_for_refresh('changed')
  end
end

-- A changed answer is news. So is a new fit that a refresh finds, but not each fit of a new list.
local function note_news(j, outcome)
  if outcome.last_change_at then call('ZADD', j.news, 'GT', outcome.last_change_at, j.domain) end
  local had_a_verdict = call('HEXISTS', j.entry, 'segment') == 1
  local is_refreshing = call('HGET', run, 'pass') == 'refresh'
  if outcome.has_changes and had_a_verdict then keep_before(j) end
  if outcome.is_new_fit and is_refreshing and not had_a_verdict then
    call('HSETNX', j.before, j.domain, '')
    count_for_refresh('changed')
  end
  if outcome.news_at and (outcome.has_changes or is_refreshing) then
    call('ZADD', j.news, 'GT', outcome.news_at, j.domain)
    -- What a backtest has read is reported by the ICP's runs, once they take it.
    if call('HEXISTS', run, 'has_own_history') == 0 then
      call('HSETNX', run .. ':unreported', j.domain, outcome.news_at)
    end
  end
end

-- `summary` has the entry's fields that are derived from its note. It is empty for no verdict.
local function replace_summary(j, summary)
  local was = call('HGET', j.entry, 'segment')
  call('HDEL', j.entry, 'segment', 'reason', 'score', 'company', 'verdicts')
  if #summary > 0 then call('HSET', j.entry, unpack(summary)) end
  if was and was ~= call('HGET', j.entry, 'segment') then
    keep_before(j)
    call('SREM', run .. ':new_fits', j.domain)
  end
end

-- `outcome` may have a summary, and references with the milestones that they lead to.
local function apply_outcome(j, outcome)
  local has_a_verdict = outcome.summary and #outcome.summary > 0
  if has_a_verdict and call('HEXISTS', j.entry, 'segment') == 0 then begin_comparing() end
  note_news(j, outcome)
  if outcome.summary then replace_summary(j, outcome.summary) end
  if outcome.is_new_fit then call('SADD', run .. ':new_fits', j.domain) end
  if outcome.refs then
    join(j, j.domain)
    hold_visits(j, outcome.refs)
    release_visits(j, call('HGET', j.refs, j.domain))
    call('HSET', j.refs, j.domain, outcome.refs)
    add_milestones(j, outcome.milestones)
    call('HDEL', j.entry, 'read_at', 'members', 'cells')
    if outcome.freshness and #outcome.freshness > 0 then
      call('HSET', j.entry, unpack(outcome.freshness))
    end
  end
  call('HINCRBY', j.entry, 'revision', 1)
end

-- Every change of status or note goes through here, so that counts and index cannot drift.
local function move(j, status, fields, outcome)
  local counted = listed(j)
  touch(j.run)
  if counted then tally(j, -1) end
  call('HDEL', j.entry, 'setback', 'detail', 'moved_to', 'holder')
  if outcome then apply_outcome(j, outcome) end
  if call('HEXISTS', j.entry, 'segment') == 0 then call('HDEL', j.entry, 'reason') end
  call('HSET', j.entry, 'status', status, unpack(fields))
  if counted then tally(j, 1) end
  if status ~= 'running' then call('ZREM', run .. ':leases', j.id) end
  if status == 'done' or status == 'failed' then call('SREM', j.answered, j.domain) end
  call('ZREM', run .. ':resent', j.id)
end
