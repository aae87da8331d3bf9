-- Mark the list as wholly admitted: from now on the run is finished when nothing is left to do.
local version, list = unpack(ARGV)

if call('HGET', run, 'loading') == version .. list then call('HDEL', run, 'loading') end
record_if_finished()
return 'ok'
