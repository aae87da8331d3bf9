-- Names for a run and its jobs. Times are milliseconds on Redis's clock.

local run = KEYS[1]
local run_id = run and string.match(run, '[^:]+$')
local call = redis.call
local FIRST_TIMESTAMP = 1e12 -- a domain that is due at once has its place in the list as its score

local function now()
  local time = call('TIME')
  return time[1] * 1000 + math.floor(time[2] / 1000)
end

local function number(key, field)
  return tonumber(call('HGET', key, field)) or 0
end

-- Each version has its ICP's identity, since a run's file may be overwritten with another product's.
local icp_ids = {}
local function icp_of(version, of_run)
  local about = (of_run or run) .. ':' .. version .. ':about'
  icp_ids[about] = icp_ids[about] or call('HGET', about, 'icp')
  return icp_ids[about] or ''
end

local function entry_key(version, domain, of_run)
  return (of_run or run) .. ':' .. version .. ':entry:' .. domain
end

-- The names that all the jobs of a version share are made once, since a script may have thousands.
local shared_names = {}
local function job(version, domain, of_run)
  local owner = of_run or run
  local base = owner .. ':' .. version
  shared_names[base] = shared_names[base] or {__index = {
    run = owner, version = version,
    listed = base .. ':listed', due = base .. ':due', counts = base .. ':counts',
    refs = base .. ':refs', index = base .. ':index', groups = base .. ':groups',
    readers = base .. ':readers', rechecks = base .. ':rechecks', before = base .. ':refs_before',
    ready = base .. ':ready', bodies = base .. ':bodies', refused = base .. ':refused',
    answered = base .. ':answered', news = base .. ':news',
  }}
  return setmetatable({
    id = version .. ' ' .. domain, domain = domain,
    entry = entry_key(version, domain, owner), journal = base .. ':journal:' .. domain,
    waiting = base .. ':waiting:' .. domain, pages = owner .. ':pages:' .. domain,
  }, shared_names[base])
end

-- Call this with each change that an export would show, or a stale output file would be kept.
local touched = {}
local function touch(of_run)
  if not touched[of_run] then touched[of_run] = call('INCR', of_run .. ':revision') end
end

-- A batch's results can be collected for 29 days, and are of no use without the pages.
local function keep_pages(j, milliseconds)
  if call('HEXISTS', j.entry, 'uses_batches') == 1 then
    milliseconds = math.max(milliseconds, 30 * 86400000)
  end
  call('PEXPIRE', j.pages, milliseconds)
end

-- Count towards the report on the run's refresh, if one is underway.
local function count_for_refresh(name)
  if call('HGET', run, 'pass') == 'refresh' then call('HINCRBY', run .. ':refresh', name, 1) end
end

local function listed(j)
  return call('SISMEMBER', j.listed, j.domain) == 1
end
