-- Checks that decide who may work on a job.

-- Tell whether this is the token of the latest claim, which alone may write.
local function holds(j, token)
  local status, held = unpack(call('HMGET', j.entry, 'status', 'token'))
  return status == 'running' and held == token
end

-- Tell whether new work may start. Work already paid for is stored regardless.
local function wanted(j)
  local state, version = unpack(call('HMGET', run, 'state', 'version'))
  return state == 'running' and version == j.version and listed(j)
end

local function refusal(j, token)
  if not holds(j, token) then return 'fenced' end
  if not wanted(j) then return 'halted' end
end
