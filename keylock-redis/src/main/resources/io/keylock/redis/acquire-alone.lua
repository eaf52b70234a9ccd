-- The usual case of acquire.lua, before any function is made: a writer, a free key and no lists.
if not (owner or queue or barred) and ARGV[8] == '0' then
  stamp = string.format('%.0f', math.max(time[1] * 1000000 + time[2], (stamp or 0) + 1))
  redis.call('HSET', key, 'mode', 'exclusive', 'owner', me, 'until', now + ARGV[3], 'stamp', stamp, 'holder', ARGV[4])
  redis.call('PEXPIRE', key, ARGV[3] + 5000)
  return '+' .. stamp
end
