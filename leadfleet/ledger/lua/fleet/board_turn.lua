-- Give out the next moment at which the fleet may ask a job board, or with `rest`, note that the
-- board has asked for one. Answers one of:
--   {'ours', wait}    the request may start after the wait
--   {'later', delay}  that is too far off; the delay is a time to come back that no other job has
--   {'closed', 0}     the board is not worth waiting for
local j, token, host = job(ARGV[1], ARGV[2]), ARGV[3], ARGV[4]
local gap, longest_wait, rest = tonumber(ARGV[5]), tonumber(ARGV[6]), tonumber(ARGV[7])
local patience = tonumber(ARGV[8])
local board, time = 'lf:board:' .. host, now()
local AT_ONCE = 3000

local refused = refusal(j, token)
if refused then return refused end

local function keep_until(moment)
  call('PEXPIRE', board, math.max(number(board, 'queue_ends_at'), moment) - time + gap + 60000)
end

local at = math.max(number(board, 'next_at'), time + rest)
if rest > 0 then
  -- Short rests that follow each other at once would hold a run open as one long rest does.
  local rest_ends_at = number(board, 'rest_ends_at')
  if time > rest_ends_at + AT_ONCE then call('HSET', board, 'resting_since', time) end
  call('HSET', board, 'next_at', at, 'rest_ends_at', math.max(rest_ends_at, time + rest))
  keep_until(at)
end

local is_resting = number(board, 'rest_ends_at') > time
local waiting_since = is_resting and number(board, 'resting_since') or time
if at - waiting_since > patience then return {'closed', 0} end
if rest > 0 then return {'ours', at - time} end

if at - time <= longest_wait then
  call('HSET', board, 'next_at', at + gap)
  keep_until(at)
  return {'ours', at - time}
end
at = math.max(number(board, 'queue_ends_at'), at)
call('HSET', board, 'queue_ends_at', at + gap)
keep_until(at)
return {'later', at - time}
