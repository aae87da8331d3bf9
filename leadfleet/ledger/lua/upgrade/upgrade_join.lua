-- Have the run join the records of these companies.
for domain in string.gmatch(ARGV[2], '%S+') do join(job(ARGV[1], domain), domain) end
return 'ok'
