-- Read the records of some companies: their current visits, and their history under the run's ICP.
-- With `follows_moves`, a company that has moved gets the visits to its new site.
local history, follows_moves = history_field(ARGV[1]), ARGV[2] == '1'
local records, blobs = {}, {}

for domain in string.gmatch(ARGV[3], '%S+') do
  local key = company_key(domain)
  local site, follow, milestones = unpack(call('HMGET', key, 'site', 'follow', history))
  if follows_moves and site then key = company_key(site) end

  local sizes = {}
  for id in string.gmatch(call('HGET', key, 'current') or '', '%S+') do
    local visit = call('HGET', key, 'visit:' .. id)
    table.insert(sizes, #visit)
    table.insert(blobs, visit)
  end
  if site or milestones or #sizes > 0 then
    table.insert(records, {domain, site, follow, milestones, #sizes > 0 and sizes})
  end
end
return {#records > 0 and cjson.encode(records) or '[]', table.concat(blobs)}
