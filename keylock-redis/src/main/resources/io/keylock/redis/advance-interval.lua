-- ARGV 3 and 4: the time that I read, the next one. Returns '+' if mine is stored, also by an earlier copy of this command.
local stored, by = unpack(redis.call('HMGET', key, 'not-before', 'by'))
if stored and stored ~= ARGV[3] and by ~= id then return '-' end
redis.call('HSET', key, 'not-before', ARGV[4], 'by', id)
-- The next run's time is counted from this one, so it is kept for as long again.
redis.call('PEXPIRE', key, string.format('%.0f', 2 * math.max(ARGV[4] - now, 0) + 5000))
return '+'
