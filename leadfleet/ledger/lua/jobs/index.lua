-- Write some entries' summaries again, and with them their lines in the index.

local function split(tabbed)
  local parts = {}
  for part in string.gmatch(tabbed, '[^\t]+') do table.insert(parts, part) end
  return parts
end

for i = 2, #ARGV do
  local summary = split(ARGV[i])
  local j = job(ARGV[1], summary[1])
  if listed(j) then tally(j, -1) end
  -- Only these: the domain may have been judged again since its note was read.
  for k = 2, #summary, 2 do
    local ours = summary[k] == 'score' or summary[k] == 'company' or summary[k] == 'verdicts'
    if ours and call('HEXISTS', j.entry, 'segment') == 1 then
      call('HSET', j.entry, summary[k], summary[k + 1])
    end
  end
  if listed(j) then tally(j, 1) end
end
return 'ok'
