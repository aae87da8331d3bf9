-- Add evidence of an outage. Two points make one: answers {start, age}, or {0, 0} below that.
local outage, points, limit = run .. ':outage:' .. ARGV[1], ARGV[2], tonumber(ARGV[3])
local time = now()

local evidence = call('HINCRBY', outage, 'evidence', points)
call('PEXPIRE', outage, 300000)
if evidence < 2 then return {0, 0} end

call('HSETNX', outage, 'since', time)
local since = number(outage, 'since')
if time - since >= limit then pause(ARGV[1] .. '_outage', ARGV[4]) end
return {since, time - since}
