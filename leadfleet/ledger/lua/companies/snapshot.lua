-- Replace a company's snapshot, unless another worker has done so since the caller read it.
local j, token, domain, read, snapshot, lasts = job(ARGV[1], ARGV[2]), unpack(ARGV, 3, 7)
local key = 'lf:snapshot:' .. domain

if not holds(j, token) then return 'fenced' end
if redis.sha1hex(call('GET', key) or '') ~= read then return 'changed' end
join(j, domain)
call('SET', key, snapshot, 'PX', lasts)
return 'ok'
