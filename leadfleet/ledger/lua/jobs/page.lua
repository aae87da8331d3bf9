-- Return one page of the domains of some groups, reading only that page's lines of the index.

local function group_lines(j, group, skip, count)
  return call('ZRANGE', j.index, '[' .. group .. '\t', '(' .. group .. '\n', 'BYLEX', 'LIMIT', skip, count)
end

local j, start, length = job(ARGV[1], ''), tonumber(ARGV[2]), tonumber(ARGV[3])
local passed, domains = 0, {}
for i = 4, #ARGV do
  local group = ARGV[i]
  local size = number(j.groups, group)
  if passed + size > start and #domains < length then
    for _, line in ipairs(group_lines(j, group, math.max(start - passed, 0), length - #domains)) do
      table.insert(domains, string.match(line, '\t([^\t]*)'))
    end
  end
  passed = passed + size
end
return domains
