-- Tell whether the holder of a lease may go on.
return refusal(job(ARGV[1], ARGV[2]), ARGV[3]) or 'ok'
