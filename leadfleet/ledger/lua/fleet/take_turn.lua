-- Take a host's turn and count the request. Answers the milliseconds to wait if it is not free.
local j, token, host, owner, hold = job(ARGV[1], ARGV[2]), unpack(ARGV, 3, 6)
local turn = 'lf:host:' .. host

local refused = refusal(j, token)
if refused then return refused end
local holder = call('GET', turn)
if holder == owner then return 0 end
if holder == '' then return math.max(call('PTTL', turn), 1) end
-- A holder whose lease was replaced can make no further request, so its turn passes on.
local lease = run .. ' ' .. j.id .. ' '
if holder and string.sub(holder, 1, #lease) ~= lease then return 50 end

call('SET', turn, owner, 'PX', hold)
call('HINCRBY', run .. ':requests', host, 1)
return 0
