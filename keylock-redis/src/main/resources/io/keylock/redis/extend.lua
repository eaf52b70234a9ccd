-- ARGV: me, lease. Returns '+' if the lock is still mine.
if owner ~= me then return '-' end
redis.call('HSET', key, 'until', now + ARGV[2])
expireAfter(tonumber(ARGV[2]))
return '+'
