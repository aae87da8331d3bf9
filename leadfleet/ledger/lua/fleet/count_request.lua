-- Count a request that takes no turn, as long as its job may still make one.
local j, token, host, name = job(ARGV[1], ARGV[2]), unpack(ARGV, 3, 5)

local refused = refusal(j, token)
if refused then return refused end
if call('SET', run .. ':counted:' .. name, 1, 'NX', 'PX', 60000) then
  call('HINCRBY', run .. ':requests', host, 1)
end
return 'ok'
