-- Forget a batch whose results have all been delivered.
call('DEL', run .. ':batch:' .. ARGV[1])
call('ZREM', run .. ':batches', ARGV[1])
return 'ok'
