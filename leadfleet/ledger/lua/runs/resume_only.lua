-- Set a run that a person has paused going, for some of its domains alone. The sweep pauses it again
-- once they have ended. A run that is already limited in this way takes these domains too.
local state, why = unpack(call('HMGET', run, 'state', 'why'))
local is_paused = state == 'paused' and why == 'user'
local is_limited = state == 'running' and call('EXISTS', run .. ':only') == 1
if not (is_paused or is_limited) then return end

for domain in string.gmatch(ARGV[1], '%S+') do call('SADD', run .. ':only', domain) end
call('HSET', run, 'state', 'running', 'why', '')
call('DEL', run .. ':outage:api', run .. ':outage:network')
activate()
