-- Take domains that have left the list out of the run. Their notes stay, in case they return.
local version = ARGV[1]

for domain in string.gmatch(ARGV[2], '%S+') do unlist(job(version, domain)) end
return 'ok'
