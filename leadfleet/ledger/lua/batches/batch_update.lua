-- Set a batch's fields, unless it is gone or has left the state that the caller knows it in.
local batch, state = run .. ':batch:' .. ARGV[1], ARGV[2]
local fields, has_landed = {unpack(ARGV, 3)}, true
for i = 1, #fields, 2 do
  has_landed = has_landed and call('HGET', batch, fields[i]) == fields[i + 1]
end
if has_landed then return 1 end
if call('HGET', batch, 'state') ~= state then return 0 end
call('HSET', batch, unpack(fields))
return 1
