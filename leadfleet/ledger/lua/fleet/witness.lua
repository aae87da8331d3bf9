-- Remember an origin that has answered: it can show later whether the network is up.
local witnesses = run .. ':witnesses'

if call('EXISTS', run) == 0 then return 'ok' end
call('LREM', witnesses, 0, ARGV[1])
call('LPUSH', witnesses, ARGV[1])
call('LTRIM', witnesses, 0, 3)
return 'ok'
