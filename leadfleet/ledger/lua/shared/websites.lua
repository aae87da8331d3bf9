-- The websites of the rows that have a key in place of a domain.

local function store_website(key, website, domain)
  call('HSET', run .. ':websites', key, website)
  call('HDEL', run .. ':names', key)
  call('HDEL', run .. ':suggestions', key)
  if domain ~= '' then add_word(run .. ':websites:keys', domain, key) end
  call('INCR', run .. ':websites:revision')
end
