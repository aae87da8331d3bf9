-- List the runs, the latest first, as JSON: each one's id, name and, if asked, options. It is one
-- reply, so that planning a list does not slow down as the runs pile up.
local min_score, with_options = ARGV[1], ARGV[2] == '1'
local runs = {}
for _, id in ipairs(call('ZRANGE', 'lf:runs', '+inf', min_score, 'BYSCORE', 'REV')) do
  local name, options = unpack(call('HMGET', 'lf:run:' .. id, 'name', 'options'))
  if name then table.insert(runs, {id, name, with_options and options}) end
end
return #runs > 0 and cjson.encode(runs) or '[]'
