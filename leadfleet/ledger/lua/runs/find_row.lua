-- Return the number of the first chunk of a stored list that has a domain.
local index, wanted = KEYS[1], ' ' .. ARGV[1] .. ' '
local first = false

for _, chunk in ipairs(call('HKEYS', index)) do
  local is_earlier = not first or tonumber(chunk) < tonumber(first)
  if is_earlier and string.find(call('HGET', index, chunk), wanted, 1, true) then first = chunk end
end
return first
