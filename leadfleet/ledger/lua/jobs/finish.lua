-- End a job: store its visit in the company's record, and point the job to its findings.
local j, token, refs, visit, journal, lines = job(ARGV[1], ARGV[2]), unpack(ARGV, 3, 7)
local how = cjson.decode(ARGV[8])

if not holds(j, token) then
  -- This very call may have landed already. A job that a claim ended as crashed keeps its token too.
  local status, held = unpack(call('HMGET', j.entry, 'status', 'token'))
  local has_ended = status == 'done' or status == 'failed'
  return has_ended and held == token and number(j.entry, 'crashes') == 0 and 'ok' or 'fenced'
end
-- The list has changed under it. What it paid for is in the journal, for the next attempt.
if number(j.entry, 'revision') ~= how.revision then return 'halted' end
if not visits_exist(j, refs, how.visit.name) then return 'halted' end

local IN_A_ROW = 5

-- Record this refusal, and tell whether it completes IN_A_ROW of them. Calls are ordered by when
-- they began, since a refusal comes back far sooner than an answer.
local function ends_a_streak()
  local earlier = tonumber(call('ZSCORE', j.refused, j.domain))
  if earlier and earlier < number(run, 'last_answered') then return false end -- others did succeed
  local ours = number(j.entry, 'call')
  call('ZADD', j.refused, ours, j.domain)
  call('HSET', run, 'last_refusal', how.failure.detail)
  for first = ours - IN_A_ROW + 1, ours do
    if call('ZCOUNT', j.refused, first, first + IN_A_ROW - 1) == IN_A_ROW then return true end
  end
  return call('HGET', run, 'why') == 'refused'
end

-- Tell whether the run has ended with only refusals: a short list ends before it has a streak.
local function ends_with_refusals_alone()
  return number(j.counts, 'queued') + number(j.counts, 'running') == 0
    and call('ZCARD', j.refused) > 1
    and number(run, 'last_answered') == 0 and number(run, 'spent') == number(run, 'doubtful')
end

-- Queue the refused domains again, last, so that others can show whether the cause was general.
local function take_back_refusals()
  local since = '(' .. number(run, 'last_answered')
  for _, domain in ipairs(call('ZRANGE', j.refused, since, '+inf', 'BYSCORE')) do
    local other = job(j.version, domain)
    local status, setback = unpack(call('HMGET', other.entry, 'status', 'setback'))
    if status == 'failed' or setback then queue(other, now()) end
  end
  pause('refused', call('HGET', run, 'last_refusal'))
end

store_visit(j, how.visit, visit, journal, lines)
count_for_refresh(how.failure and 'unread' or 'read')
how.outcome.refs = refs
if how.failure then
  fail(j, how.failure.reason, how.failure.detail, how.outcome)
  if how.failure.moved_to ~= '' then call('HSET', j.entry, 'moved_to', how.failure.moved_to) end
else
  move(j, 'done', {}, how.outcome)
  call('HDEL', j.rechecks, j.domain)
end

if how.site ~= '' then
  call('HSET', j.entry, 'site', how.site)
elseif call('HEXISTS', j.entry, 'setback') == 0 then
  call('HDEL', j.entry, 'site', 'follow')
end
share_site(j)

write_off(j)
call('HDEL', j.entry, 'crashes', 'waits_for', 'uses_batches')
call('UNLINK', j.pages) -- they are in the company's snapshot by now
wake_waiting(j)
if (how.may_be_general and ends_a_streak()) or ends_with_refusals_alone() then
  take_back_refusals()
end
call('HDEL', j.entry, 'call')
record_if_finished()
return 'ok'
