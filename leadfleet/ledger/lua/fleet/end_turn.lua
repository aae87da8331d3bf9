-- Give back a host's turn, and let the host rest before the next.
local turn, owner, rest = 'lf:host:' .. ARGV[1], ARGV[2], tonumber(ARGV[3])

if call('GET', turn) == owner then
  if rest > 0 then call('SET', turn, '', 'PX', rest) else call('DEL', turn) end
end
return 'ok'
