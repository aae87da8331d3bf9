-- Store a push and some of its writes, for the command that holds the portal.
local portal, pushes, writes, its_run, run_pushes = unpack(KEYS)
local holder, number, push = ARGV[1], ARGV[2], ARGV[3]

if call('GET', portal) ~= holder then return 'fenced' end
local is_new = call('HSET', pushes, number, push) == 1
-- Only a new push joins its run: by the time of an undo, another run may have taken the name.
if is_new and call('EXISTS', its_run) == 1 then call('SADD', run_pushes, number) end
for i = 4, #ARGV, 2 do call('HSET', writes, ARGV[i], ARGV[i + 1]) end
return 'ok'
