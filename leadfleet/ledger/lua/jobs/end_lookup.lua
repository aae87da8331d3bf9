-- End a look-up: store what it found, and put that domain, if it is to be judged, in its place.
local j, token, website, domain, is_judged = job(ARGV[1], ARGV[2]), unpack(ARGV, 3, 6)

local refused = refusal(j, token)
if refused then return refused end
store_website(j.domain, website, domain)
write_off(j)

local found = job(j.version, domain)
local takes_its_place = is_judged == '1' and not listed(found)
if is_judged == '1' then
  admit(found, 0)
  allow_too(domain)
  call('HINCRBY', found.entry, 'cost', number(j.entry, 'cost'))
end
local about = run .. ':' .. j.version .. ':about'
call('HINCRBY', about, 'lookup_cost', number(j.entry, 'cost'))
if not takes_its_place and number(about, 'sampled_from') > 0 then
  call('HINCRBY', about, 'sampled_from', -1)
end

unlist(j)
delete_entry(j)
call('SADD', run .. ':sites', j.domain) -- so that deleting the run still finds its company record
call('UNLINK', j.pages)
call('HDEL', j.rechecks, j.domain)
call('ZREM', run .. ':leases', j.id)
call('ZREM', run .. ':resent', j.id)
record_if_finished()
return 'ok'
