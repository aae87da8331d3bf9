-- Store the websites of some rows, given as "key, website, its domain".
for i = 1, #ARGV, 3 do store_website(unpack(ARGV, i, i + 2)) end
return 'ok'
