-- Take or extend a lock (a portal's, or the upgrade's) for so many milliseconds; 0 releases it. A
-- lock that has lapsed is never renewed, since another command may have written meanwhile.
local portal, owner, lasts, renewing = KEYS[1], ARGV[1], tonumber(ARGV[2]), ARGV[3]
local holder = call('GET', portal)

if holder ~= owner and (holder or renewing) then return 0 end
if lasts > 0 then call('SET', portal, owner, 'PX', lasts) else call('DEL', portal) end
return 1
