-- Checks that decide who may work on a job.

-- Tell whether this is the token of the latest claim, which alone may write.
local function holds(j, token)
  local status, held = unpack(call('HMGET', j.entry, 'status', 'token'))
  return status == 'running' and held == token
end

-- Tell whether the run has been resumed for other domains alone.
local function is_held_back(j)
  local only = run .. ':only'
  return call('EXISTS', only) == 1 and call('SISMEMBER', only, j.domain) == 0
end

-- In a run that has been resumed for some domains alone, allow another that one of them needs.
local function allow_too(domain)
  if call('EXISTS', run .. ':only') == 1 then call('SADD', run .. ':only', domain) end
end

-- Tell whether new work may start. Work already paid for is stored regardless.
local function wanted(j)
  local state, version = unpack(call('HMGET', run, 'state', 'version'))
  return state == 'running' and version == j.version and listed(j) and not is_held_back(j)
end

local function refusal(j, token)
  if not holds(j, token) then return 'fenced' end
  if not wanted(j) then return 'halted' end
end
