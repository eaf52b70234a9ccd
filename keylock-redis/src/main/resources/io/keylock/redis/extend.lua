-- ARGV 3 and 4: my grant's stamp, the lease. Returns '+' if the lock has been mine since that grant.
if owner == GROUP then
  local granted, holder = membership()
  if granted ~= ARGV[3] then return '-' end
  expireAfter(ends - now)
  lease(ARGV[4], granted, holder)
  return '+'
end
if owner ~= me or stamp ~= ARGV[3] then return '-' end
expireAfter(tonumber(ARGV[4]))
redis.call('HSET', key, 'until', now + ARGV[4])
return '+'
