-- Take a lease on a job, under a fresh fencing token. A message is only a hint, so any answer
-- but a claim is ordinary.
local j, holder, lease, alone = job(ARGV[1], ARGV[2]), ARGV[3], ARGV[4], ARGV[5] == '1'
local suspect_after, max_crashes = tonumber(ARGV[6]), tonumber(ARGV[7])
local time = now()
local status, held_by = unpack(call('HMGET', j.entry, 'status', 'holder'))

if held_by ~= holder then
  local sent_at = call('ZSCORE', run .. ':sent', j.id)
  if sent_at then call('HSET', run, 'last_claimed', sent_at) end
  call('ZREM', run .. ':sent', j.id)
  local resent = call('ZREM', run .. ':resent', j.id) == 1

  if status == 'running' then
    -- Only the sweeper declares a lease lapsed; a stray copy of a message never takes one.
    local lapses_at = tonumber(call('ZSCORE', run .. ':leases', j.id))
    if not resent or lapses_at > time then return {'held'} end
    local lost = {kind = 'lease_lost', at = time, doubtful = write_off(j)}
    call('RPUSH', j.journal, cjson.encode({lost}))
    if call('HINCRBY', j.entry, 'crashes', 1) >= max_crashes then
      fail(j, 'crashed', 'Its worker died ' .. max_crashes .. ' times.')
      record_if_finished()
      return {'crashed'}
    end
  elseif status ~= 'queued' then
    return {'ended'}
  elseif call('HEXISTS', j.entry, 'batch') == 1 then
    return {'held'}
  elseif not alone and (tonumber(call('ZSCORE', j.due, j.domain)) or 0) > time then
    return {'early'}
  end

  if not wanted(j) then
    queue(j, 0)
    return {'halted'}
  end
  -- A suspect holds no lease while it waits its turn, or it would share the crash of another.
  if not alone and number(j.entry, 'crashes') >= suspect_after then
    queue(j, time + 1000)
    return {'suspect'}
  end
  call('ZREM', j.due, j.domain)
  move(j, 'running', {'holder', holder, 'token', call('INCR', 'lf:token')})
  call('ZADD', run .. ':leases', time + lease, j.id)
end

return {
  'claimed', call('HGETALL', j.entry), call('HGET', run .. ':versions', j.version),
  kept_journal(j), call('LRANGE', j.journal, 0, -1), call('HGETALL', j.pages),
  {call('HGET', run, 'name'), call('HGET', run, 'options'), icp_of(j.version)},
}
