-- Store decisions under a version's ICP, given as "domain, expected, decision". Empty is none. Each
-- holds in every run of the ICP, and takes the domain's flags down, since a person has now seen it.
-- Answers the domains that had another decision than the one expected, and were left alone.
local overtaken = {}
if call('EXISTS', run) == 0 then return overtaken end
local icp_id = icp_of(ARGV[1])
local decisions = decisions_key(icp_id)

local runs = {}
for _, id in ipairs(call('SMEMBERS', 'lf:icp:' .. icp_id .. ':runs')) do
  local key = 'lf:run:' .. id
  if call('EXISTS', key) == 1 then table.insert(runs, key) end
end

for i = 2, #ARGV, 3 do
  local domain, expected, decision = unpack(ARGV, i, i + 2)
  local stored = call('HGET', decisions, domain) or ''
  if stored == expected or stored == decision then
    for _, key in ipairs(runs) do tally_in_each_version(key, domain, -1) end
    if decision == '' then call('HDEL', decisions, domain) else call('HSET', decisions, domain, decision) end
    for _, key in ipairs(runs) do
      if icp_of(call('HGET', key, 'version'), key) == icp_id then
        call('HDEL', key .. ':flags', domain)
      end
      tally_in_each_version(key, domain, 1)
    end
  else
    table.insert(overtaken, domain)
  end
end
return overtaken
