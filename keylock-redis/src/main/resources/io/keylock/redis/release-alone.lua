-- The usual case of release.lua, before any function is made: the owner, and no lists to read or write.
if owner == me and stamp == ARGV[3] and ARGV[4] == '0' and not (queue or barred) then
  redis.call('HDEL', key, 'owner')
  redis.call('HSET', key, 'last', stamp)
  redis.call('PEXPIRE', key, '5000')
  return '+'
end
