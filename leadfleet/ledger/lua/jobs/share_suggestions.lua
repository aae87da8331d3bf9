-- Store the model's suggestions, given as "key, domains", and wake the look-ups that wait for them.
local j, token = job(ARGV[1], ARGV[2]), ARGV[3]

if not holds(j, token) then return 'fenced' end
for i = 4, #ARGV, 2 do
  if call('HEXISTS', run .. ':names', ARGV[i]) == 1 then
    call('HSET', run .. ':suggestions', ARGV[i], ARGV[i + 1])
  end
end
call('HDEL', j.entry, 'asks_for')
wake_waiting(j)
return 'ok'
