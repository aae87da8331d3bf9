-- Take a portal, or keep it, for so many milliseconds; 0 gives it back. A hold that has lapsed is
-- never renewed, since another command may have written meanwhile.
local portal, owner, lasts, renewing = KEYS[1], ARGV[1], tonumber(ARGV[2]), ARGV[3]
local holder = call('GET', portal)

if holder ~= owner and (holder or renewing) then return 0 end
if lasts > 0 then call('SET', portal, owner, 'PX', lasts) else call('DEL', portal) end
return 1
