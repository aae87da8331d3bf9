-- Replace a job's task with its recheck policy, and its note with references to its findings.
local j, how, refs, visit, journal = job(ARGV[1], ARGV[2]), cjson.decode(ARGV[3]), unpack(ARGV, 4, 6)
local base = run .. ':' .. j.version

call('HDEL', base .. ':tasks', j.domain)
call('HDEL', j.entry, 'model', 'price', 'first')
if how.recheck then call('HSETNX', j.rechecks, j.domain, how.recheck) end
if refs == '' or call('HDEL', base .. ':notes', unpack(how.note_fields)) == 0 then return 'ok' end

local status, reason, detail, holder, site =
  unpack(call('HMGET', j.entry, 'status', 'reason', 'detail', 'holder', 'site'))
if not status then return 'ok' end

if how.visit then
  store_visit(j, how.visit, visit, journal, '')
else
  call('DEL', j.journal)
  if how.has_events then call('RPUSH', j.journal, journal) end
end
apply_outcome(j, {refs = refs, milestones = how.outcome.milestones})
if site then share_site(j) end

-- Formats 1 and 2 showed no note while a domain was judged again, or after that had failed.
local verdict = {summary = how.outcome.summary}
if how.is_from_rounds and status == 'failed' then
  fail(j, reason, detail or '', how.is_judged and verdict or nil)
elseif how.is_from_rounds and status ~= 'done' then
  move(j, status, holder and {'holder', holder} or {}, verdict)
end
return 'ok'
