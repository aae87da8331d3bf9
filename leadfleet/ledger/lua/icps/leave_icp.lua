-- Take a run out of its ICP, if one is named. The ICP goes once it has no run and, unless it is to
-- go with them, no decision that stands. Answers whether it has gone.
local icp_id, leaving_run, with_decisions = unpack(ARGV)
local icp = 'lf:icp:' .. icp_id

call('SREM', icp .. ':runs', leaving_run)
if call('EXISTS', icp .. ':runs') == 1 then return 0 end
if with_decisions == '0' then
  for _, decision in ipairs(call('HVALS', icp .. ':decisions')) do
    if type(cjson.decode(decision).segment) == 'string' then return 0 end
  end
end
call('UNLINK', icp, icp .. ':decisions')
call('ZREM', 'lf:icps', icp_id)
return 1
