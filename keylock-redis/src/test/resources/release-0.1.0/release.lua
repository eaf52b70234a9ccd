-- ARGV 3 and 4: my grant's stamp, how long to refuse an acquire of mine that may still be on its way (0 if none is).
-- Gives up the lock or the place in line. Returns '+' if the lock had been mine since that grant.
if owner == me then
  owner, last = false, stamp
  redis.call('HDEL', key, 'owner')
  redis.call('HSET', key, 'last', last)
end
if queue then
  local waiters, place = live(queue)
  if place and waiters[place][2] <= number then table.remove(waiters, place) end
  store('queue', waiters)
  if not owner and waiters[1] then
    -- The lock is free whether or not this user may publish.
    redis.pcall('PUBLISH', waiters[1][4], string.format('%.0f', waiters[1][2]))
  end
end
if ARGV[4] ~= '0' then
  local entries, ours = live(barred)
  entries[ours or #entries + 1] = {instance, math.max(number, ours and entries[ours][2] or 0), now + ARGV[4]}
  store('barred', entries)
  barred = cjson.encode(entries)
end
expireAfter(owner and tonumber(ends) - now or 0)
return last == ARGV[3] and '+' or '-'
