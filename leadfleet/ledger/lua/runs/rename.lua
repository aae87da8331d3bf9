-- Give the run another name. Each name that it has had goes on leading to it.
local name, hashed_id = unpack(ARGV)

local old_name = call('HGET', run, 'name')
if not old_name then return 'gone' end
local owner = call('HGET', 'lf:run_names', name) or hashed_id
-- A run that is half deleted has no hash, but is still listed.
local is_in_use = call('EXISTS', 'lf:run:' .. owner) == 1 or call('ZSCORE', 'lf:runs', owner)
if owner ~= run_id and is_in_use then return 'taken' end

call('HSET', 'lf:run_names', old_name, run_id, name, run_id)
call('HSET', run, 'name', name)
return 'ok'
