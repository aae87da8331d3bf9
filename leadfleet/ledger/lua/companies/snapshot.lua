-- Replace a company's snapshot, unless another worker has done so since the caller read it.
local j, token, domain, read, snapshot, lasts = job(ARGV[1], ARGV[2]), unpack(ARGV, 3, 7)

if not holds(j, token) then return 'fenced' end
if redis.sha1hex(read_snapshot(domain)) ~= read then return 'changed' end
join(j, domain)
write_snapshot(domain, snapshot, lasts)
return 'ok'
