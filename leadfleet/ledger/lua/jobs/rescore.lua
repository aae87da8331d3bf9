-- Give some entries new scores, as "domain verdicts score". One whose verdicts have changed since
-- they were read is left as it is.
local version = ARGV[1]
local moved = {} -- by how much each group's size changes

for domain, verdicts, score in string.gmatch(ARGV[2], '(%S+) (%S+) (%S+)') do
  local j = job(version, domain)
  local parts = line_parts(j)
  if parts.verdicts == verdicts then
    call('HSET', j.entry, 'score', score)
    local old_group, old_line = index_line(j, parts)
    if call('ZREM', j.index, old_line) == 1 then -- one that has left the list has no line
      parts.score = score
      local group, line = index_line(j, parts)
      call('ZADD', j.index, 0, line)
      moved[old_group] = (moved[old_group] or 0) - 1
      moved[group] = (moved[group] or 0) + 1
    end
  end
end
for group, by in pairs(moved) do count_in_group(job(version, ''), group, by) end
return 'ok'
