-- For a run that is being deleted: delete some jobs, given as "version domain", and leave their
-- companies. A company's record goes with the last run that has joined it.
for version, domain in string.gmatch(ARGV[1], '(%S+) (%S+)') do
  local key = company_key(domain)
  delete_entry(job(version, domain))
  call('HDEL', key, 'history:' .. run_id)
  remove_word(key, 'runs', run_id)
  if call('HEXISTS', key, 'runs') == 0 then call('UNLINK', key, snapshot_keys(domain)) end
end
return 'ok'
