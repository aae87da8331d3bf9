-- Queue ended domains again. A failed one continues its round; a finished one, or one that the
-- model could not answer, opens a new round. "domain>target" sends a moved one to its new site.
local version = ARGV[1]

for domain, target in string.gmatch(ARGV[2], '([^%s>]+)>?(%S*)') do
  local j = job(version, domain)
  local status, reason = unpack(call('HMGET', j.entry, 'status', 'reason'))
  if status == 'done' or status == 'failed' then
    if status == 'done' or reason == 'model_error' then call('HINCRBY', j.entry, 'reopened', 1) end
    if target ~= '' then call('HSET', j.entry, 'follow', target) end
    call('HDEL', j.entry, 'attempts', 'crashes', 'token')
    queue(j, 0)
  end
end
return 'ok'
