-- Put a domain in the run's review queue or, with no trouble, take it out.
local domain, trouble = unpack(ARGV)
if call('EXISTS', run) == 0 then return 'gone' end

tally_in_each_version(run, domain, -1)
if trouble == '' then
  call('HDEL', run .. ':flags', domain)
else
  call('HSET', run .. ':flags', domain, trouble)
end
tally_in_each_version(run, domain, 1)
return 'ok'
