-- Read the state of some domains and, if asked, all that their notes are derived from. `source` is
-- 'refs' for their present notes, or 'before' for those that they had before this pass.
local version, source = ARGV[1], ARGV[2]
local history = history_field(version)
local domains, states, blobs = {}, {}, {}
for domain in string.gmatch(ARGV[3], '%S+') do table.insert(domains, domain) end

local function of_each_domain(key)
  return call('HMGET', key, unpack(domains))
end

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

local any_job = job(version, '')
local decisions = of_each_domain(decisions_key(icp_of(version)))
local flags = of_each_domain(run .. ':flags')
local all_refs = source ~= '' and of_each_domain(any_job[source])
local rechecks = source ~= '' and of_each_domain(any_job.rechecks)

for i, domain in ipairs(domains) do
  local j = job(version, domain)
  local state = call('HMGET', j.entry, 'status', 'segment', 'reason', 'setback', 'detail', 'cost',
    'moved_to', 'suppressed', 'site', 'follow', 'revision', 'verdicts')
  local has_more = source ~= '' and state[1]
  local refs = has_more and all_refs[i]
  state[12] = source == '' and state[2] and state[12]
  state[13], state[14] = decisions[i], flags[i]
  state[15] = has_more and rechecks[i]
  state[16] = refs and call('HGET', company_key(domain), history)
  state[17] = refs and refs ~= '' and add_blobs(j, refs)
  states[i] = state
end
-- Two strings rather than thousands: the client's time goes into parsing each part of a reply.
return {cjson.encode(states), table.concat(blobs)}
