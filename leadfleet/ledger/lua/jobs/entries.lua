-- Read the state of some domains and, if asked, all that their notes are derived from. `source` is
-- 'refs' for their present notes, or 'before' for those that they had before this pass.
local version, source = ARGV[1], ARGV[2]
local decisions, history = decisions_key(icp_of(version)), history_field(version)
local flags = run .. ':flags'
local is_marked = call('EXISTS', decisions, flags) > 0
local states, blobs = {}, {}

-- Answers the size of the references, and then that of each visit. A forgotten one has none.
local function add_blobs(j, refs)
  local sizes = {#refs}
  table.insert(blobs, refs)
  for name in visit_names(refs) do
    local key, id = locate(j, name)
    local visit = call('HGET', key, 'visit:' .. id) or ''
    table.insert(sizes, #visit)
    table.insert(blobs, visit)
  end
  return sizes
end

for domain in string.gmatch(ARGV[3], '%S+') do
  local j = job(version, domain)
  local state = call('HMGET', j.entry, 'status', 'segment', 'reason', 'setback', 'detail', 'cost',
    'moved_to', 'suppressed', 'site', 'follow', 'revision')
  local has_more = source ~= '' and state[1]
  local refs = has_more and call('HGET', j[source], domain)
  state[12] = is_marked and call('HGET', decisions, domain)
  state[13] = is_marked and call('HGET', flags, domain)
  state[14] = has_more and call('HGET', j.rechecks, domain)
  state[15] = refs and call('HGET', company_key(domain), history)
  state[16] = refs and refs ~= '' and add_blobs(j, refs)
  state[17] = source == '' and state[2] and call('HGET', j.entry, 'verdicts')
  table.insert(states, state)
end
-- Two strings rather than thousands: the client's time goes into parsing each part of a reply.
return {cjson.encode(states), table.concat(blobs)}
