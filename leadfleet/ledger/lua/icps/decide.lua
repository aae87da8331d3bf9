-- Store decisions under the run's ICP, given as "domain, expected, decision". Empty is none. Each
-- holds in every run of the ICP, and takes the domain's flags down, since a person has now seen it.
-- Answers the domains that had another decision than the one expected, and were left alone.
local overtaken = {}
if call('EXISTS', run) == 0 then return overtaken end
local decisions = decisions_key(run)

local runs = {}
for _, id in ipairs(call('SMEMBERS', 'lf:icp:' .. call('HGET', run, 'icp') .. ':runs')) do
  local key = 'lf:run:' .. id
  if call('EXISTS', key) == 1 then table.insert(runs, key) end
end

for i = 1, #ARGV, 3 do
  local domain, expected, decision = unpack(ARGV, i, i + 2)
  local stored = call('HGET', decisions, domain) or ''
  if stored == expected or stored == decision then
    for _, key in ipairs(runs) do tally_in_each_version(key, domain, -1) end
    if decision == '' then call('HDEL', decisions, domain) else call('HSET', decisions, domain, decision) end
    for _, key in ipairs(runs) do
      call('HDEL', key .. ':flags', domain)
      tally_in_each_version(key, domain, 1)
    end
  else
    table.insert(overtaken, domain)
  end
end
return overtaken
