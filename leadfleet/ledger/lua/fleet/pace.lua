-- Give out the next moment at which the fleet may call the model: {wait, epoch, rate, why}.
-- The rate grows only while callers are waiting, slowly just after a cut and faster with time.
local pace, start_rate, ceiling = KEYS[1], tonumber(ARGV[1]), tonumber(ARGV[2])
local time = now()

local rate = tonumber(call('HGET', pace, 'rate')) or start_rate
local at = math.max(number(pace, 'next_at'), time)
if at > time then
  local minutes = (at - number(pace, 'cut_at')) / 60000
  rate = rate + math.min(0.5, 0.005 + minutes * minutes)
end
if ceiling > 0 then rate = math.min(rate, ceiling) end

call('HSET', pace, 'rate', rate, 'next_at', at + 1000 / rate)
call('PEXPIRE', pace, math.floor(at - time) + 300000)
local is_limited = number(pace, 'cut_at') > 0 or rate == ceiling
local why = is_limited and 'rate_limit' or number(pace, 'held_until') > time and 'api'
return {math.floor(at - time), number(pace, 'epoch'), tostring(rate), why}
