-- ARGV 3 and 4: my grant's stamp, and how long to refuse an acquire of mine that may still be on its way (0 if none is).
-- Gives up the lock or the place in line. Returns '+' if the lock had been mine since that grant, or else '-' and
-- the place that I had, if any.
local left = ''
if owner ~= me then expireAfter(owner and tonumber(ends) - now or 0) end
if owner == me then
  owner, last = false, stamp
  redis.call('HDEL', key, 'owner')
  redis.call('HSET', key, 'last', last)
elseif owner == GROUP then
  if soonest <= now then sweep() end
  local granted = membership()
  if granted then
    last, count = granted, count - 1
    redis.call('HDEL', key, 'member:' .. id)
    -- Members leave all the time, so one stamp would not do to answer a repeated release. This keeps 64.
    redis.call('HSET', key, 'gone', string.sub(granted .. ',' .. (redis.call('HGET', key, 'gone') or ''), 1, 64 * 17))
    storeCount()
  end
end
if queue then
  local waiters, place = live(queue)
  if place then
    table.remove(waiters, place)
    left = place
  end
  wake(waiters)
  store('queue', waiters)
end
if ARGV[4] ~= '0' then
  local entries, ours = live(barred)
  entries[ours or #entries + 1] = {id, number, now + ARGV[4]}
  -- Every script reads this list. The oldest entry's acquire is the least likely to come, and would only block the key.
  if #entries > 100 then table.remove(entries, 1) end
  store('barred', entries)
  barred = cjson.encode(entries)
end
expireAfter(owner and tonumber(ends) - now or 0)
local stood = last == ARGV[3]
  or string.find(',' .. (redis.call('HGET', key, 'gone') or ''), ',' .. ARGV[3] .. ',', 1, true)
return stood and '+' or '-' .. left
