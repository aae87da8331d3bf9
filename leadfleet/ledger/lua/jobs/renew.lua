-- Extend leases. One that has lapsed is renewed too, as long as no other claim has replaced it.
local lapses_at = now() + ARGV[1]

for version, domain, token in string.gmatch(ARGV[2], '(%S+) (%S+) (%S+)') do
  local j = job(version, domain)
  if holds(j, token) then
    call('ZADD', run .. ':leases', lapses_at, j.id)
    call('ZREM', run .. ':resent', j.id)
  end
end
return 'ok'
