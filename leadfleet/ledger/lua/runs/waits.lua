-- Count what waits in a version, and say what holds the run up:
-- {retrying, ready, batches, is_limited, wait}.
local j = job(ARGV[1], '')
local function outage(kind)
  return call('HEXISTS', run .. ':outage:' .. kind, 'since') == 1 and kind
end
return {
  call('ZCOUNT', j.due, FIRST_TIMESTAMP, '+inf'), call('ZCARD', j.ready),
  call('ZCARD', run .. ':batches'), call('EXISTS', run .. ':only'),
  outage('network') or call('GET', run .. ':wait') or outage('api'),
}
