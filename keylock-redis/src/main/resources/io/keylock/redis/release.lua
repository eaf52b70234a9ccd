-- ARGV: me, how long to refuse an acquire of mine that may still be on its way (0 if none is).
-- Gives up the lock or the place in line. Returns '+' if the lock was mine.
local held = owner == me
if held then
  owner = false
  redis.call('HDEL', key, 'owner')
  redis.call('HSET', key, 'last', me)
end
if queue then
  local waiters, place = live(queue)
  if place then table.remove(waiters, place) end
  store('queue', waiters)
  -- The lock is free whether or not this user may publish.
  if not owner and waiters[1] then redis.pcall('PUBLISH', waiters[1][3], waiters[1][1]) end
end
if ARGV[2] ~= '0' then
  local entries, place = live(barred)
  entries[place or #entries + 1] = {me, now + ARGV[2]}
  store('barred', entries)
  barred = cjson.encode(entries)
end
expireAfter(owner and tonumber(ends) - now or 0)
return (held or last == me) and '+' or '-'
