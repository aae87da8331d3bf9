-- A company's record, which all runs share. A visit in it lasts while anything counts it as used.

local function company_key(domain)
  return 'lf:company:' .. domain
end

-- The keys of a snapshot's start, and of the rest of it.
local function snapshot_keys(domain)
  return 'lf:snapshot:' .. domain, 'lf:snapshot:' .. domain .. ':rest'
end

local function read_snapshot(domain)
  local parts = call('MGET', snapshot_keys(domain))
  return parts[1] and parts[1] .. (parts[2] or '') or ''
end

-- Redis's allocator has four sizes to each doubling, and rounds a value up to the next, which
-- wastes a tenth on average. So a large snapshot is cut where its start just fills such a size.
local function write_snapshot(domain, snapshot, lasts)
  local start, rest = snapshot_keys(domain)
  local cut = #snapshot
  if cut > 4096 then
    local step = 1024
    while step * 8 <= cut do step = step * 2 end
    cut = cut - cut % step - 16 -- less the room for a string's header
    call('SET', rest, string.sub(snapshot, cut + 1), 'PX', lasts)
  else
    call('DEL', rest)
  end
  call('SET', start, string.sub(snapshot, 1, cut), 'PX', lasts)
end

-- Lists of ids are kept as text, with a space before and after each.
local function has_word(words, word)
  return string.find(words, ' ' .. word .. ' ', 1, true) ~= nil
end

local function add_word(key, field, word)
  local words = call('HGET', key, field) or ' '
  if has_word(words, word) then return false end
  call('HSET', key, field, words .. word .. ' ')
  return true
end

local function remove_word(key, field, word)
  local words = call('HGET', key, field) or ' '
  local first, last = string.find(words, ' ' .. word .. ' ', 1, true)
  if not first then return false end
  words = string.sub(words, 1, first) .. string.sub(words, last + 1)
  if words == ' ' then call('HDEL', key, field) else call('HSET', key, field, words) end
  return true
end

-- The record lasts while any run has joined it.
local function join(j, domain)
  add_word(company_key(domain), 'runs', run_id)
  if domain ~= j.domain then call('SADD', run .. ':sites', domain) end
end

-- A visit is named "ID", or "DOMAIN/ID" if it is in the record of a site that the job has moved to.
local function locate(j, name)
  local domain, id = string.match(name, '(.+)/(.+)')
  return company_key(domain or j.domain), id or name, domain or j.domain
end

-- A job's references begin with the names of their visits, up to a tab.
local function visit_names(refs)
  return string.gmatch(string.match(refs or '', '^[^\t]*'), '%S+')
end

local function count_use(key, id, by)
  if call('HINCRBY', key, 'uses:' .. id, by) <= 0 then
    call('HDEL', key, 'uses:' .. id, 'visit:' .. id, 'journal:' .. id, 'lines:' .. id)
  end
end

local function hold_visits(j, refs)
  for name in visit_names(refs) do
    local key, id, domain = locate(j, name)
    join(j, domain)
    count_use(key, id, 1)
  end
end

local function release_visits(j, refs)
  for name in visit_names(refs) do
    local key, id = locate(j, name)
    count_use(key, id, -1)
  end
end

-- Tell whether every referenced visit still exists, as one may have gone since the caller read it.
-- `new` names the one that is about to be stored.
local function visits_exist(j, refs, new)
  for name in visit_names(refs) do
    local key, id = locate(j, name)
    if name ~= new and call('HEXISTS', key, 'visit:' .. id) == 0 then return false end
  end
  return true
end

-- Store a visit as the job's latest. It then holds the job's journal so far.
local function store_visit(j, about, visit, journal, lines)
  local key, id = locate(j, about.name)
  call('HSET', key, 'visit:' .. id, visit, 'journal:' .. id, journal)
  if lines ~= '' then call('HSET', key, 'lines:' .. id, lines) end
  hold_visits(j, about.name)
  release_visits(j, call('HGET', j.entry, 'visit'))
  call('HSET', j.entry, 'visit', about.name)
  call('DEL', j.journal)

  if about.is_current and add_word(key, 'current', id) then count_use(key, id, 1) end
  for _, old in ipairs(about.replaces) do
    if remove_word(key, 'current', old) then count_use(key, old, -1) end
  end
end

local function kept_journal(j)
  local name = call('HGET', j.entry, 'visit')
  if not name then return false end
  local key, id = locate(j, name)
  return call('HGET', key, 'journal:' .. id)
end

-- A check or a backtest has a history of its own. Its segments are no news for the ICP's runs.
local function history_field(version)
  if call('HEXISTS', run, 'has_own_history') == 1 then return 'history:' .. run_id end
  return 'history:' .. icp_of(version)
end

local function add_milestones(j, milestones)
  local key, field = company_key(j.domain), history_field(j.version)
  local history = call('HGET', key, field) or ''
  for _, milestone in ipairs(milestones) do
    if not string.find(history, '"id":"' .. milestone.id .. '"', 1, true) then
      history = history .. milestone.text .. '\n'
      call('HSET', key, field, history)
    end
  end
end

-- Note where the job found the company, so that a later run looks there for its findings.
local function share_site(j)
  for _, field in ipairs({'site', 'follow'}) do
    local site = call('HGET', j.entry, field)
    if site then
      join(j, site)
      call('HSET', company_key(j.domain), field, site)
    else
      call('HDEL', company_key(j.domain), field)
    end
  end
end

local function release_before(j)
  release_visits(j, call('HGET', j.before, j.domain))
  call('HDEL', j.before, j.domain)
end

local function delete_entry(j)
  release_before(j)
  release_visits(j, call('HGET', j.refs, j.domain))
  release_visits(j, call('HGET', j.entry, 'visit'))
  call('HDEL', j.refs, j.domain)
  call('UNLINK', j.entry, j.journal)
end
