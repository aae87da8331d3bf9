-- Read what planning and scoring need of some domains, without their findings. Answers a line for
-- each, with tabs between its fields.
local version, checks_visits = ARGV[1], ARGV[2] == '1'
local lines = {}

-- Tell whether the job points to each of the company's current visits.
local function knows_every_visit(j)
  local site, current = unpack(call('HMGET', company_key(j.domain), 'site', 'current'))
  if site then current = call('HGET', company_key(site), 'current') end
  local refs = call('HGET', j.refs, j.domain) or ''
  local names = ' ' .. string.match(refs, '^[^\t]*') .. ' '
  for id in string.gmatch(current or '', '%S+') do
    if not has_word(names, site and site .. '/' .. id or id) then return false end
  end
  -- A site that it has moved to may have been forgotten.
  return not string.find(names, '/', 1, true) or visits_exist(j, refs)
end

for domain in string.gmatch(ARGV[3], '%S+') do
  local fields = call('HMGET', entry_key(version, domain),
    'status', 'setback', 'verdicts', 'score', 'cells', 'read_at', 'members')
  local j = checks_visits and fields[6] and job(version, domain)
  local is_current = j and call('HEXISTS', j.rechecks, domain) == 0 and knows_every_visit(j)
  if not is_current then fields[6] = '' end
  for i = 1, 7 do fields[i] = fields[i] or '' end
  table.insert(lines, table.concat(fields, '\t'))
end
return table.concat(lines, '\n')
