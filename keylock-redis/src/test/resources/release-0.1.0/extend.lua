-- ARGV 3 and 4: my grant's stamp, the lease. Returns '+' if the lock has been mine since that grant.
if owner ~= me or stamp ~= ARGV[3] then return '-' end
redis.call('HSET', key, 'until', now + ARGV[4])
expireAfter(tonumber(ARGV[4]))
return '+'
