-- Give some entries new scores, as "domain verdicts score". One whose verdicts have changed since
-- they were read is left as it is.
for domain, verdicts, score in string.gmatch(ARGV[2], '(%S+) (%S+) (%S+)') do
  local j = job(ARGV[1], domain)
  if call('HGET', j.entry, 'verdicts') == verdicts then
    if listed(j) then
      local parts = line_parts(j)
      index_line(j, parts, -1)
      parts.score = score
      index_line(j, parts, 1)
    end
    call('HSET', j.entry, 'score', score)
  end
end
return 'ok'
