-- The API refused a call: hold the whole fleet, then go on more slowly. A new epoch voids the
-- moments already given out, and makes one burst of refusals count as one.
local pace, epoch, rate, hold = KEYS[1], tonumber(ARGV[1]), tonumber(ARGV[2]), tonumber(ARGV[3])
local outage = ARGV[4] == '1'
local until_ = now() + hold

if epoch == number(pace, 'epoch') then
  -- Before the first cut the rate was climbing fast, and has overshot by more.
  local keep = number(pace, 'cut_at') == 0 and 0.5 or 0.85
  call('HSET', pace, 'rate', outage and 2 or math.max(rate * keep, 0.1))
  call('HSET', pace, 'cut_at', outage and 0 or until_)
elseif until_ <= number(pace, 'held_until') + 1000 then
  return 'ok'
end
call('HINCRBY', pace, 'epoch', 1)
call('HSET', pace, 'next_at', until_, 'held_until', until_)
call('PEXPIRE', pace, hold + 300000)
return 'ok'
