-- ARGV 3 to 6: the lease, who I am, how long to keep a place in line (0 for none), my channel.
-- Returns '+stamp', or '-ms until it is worth asking again,holder'.
if barred then
  local entries, ours = live(barred)
  if ours and entries[ours][2] >= number then return '-0,' end
  if #entries == 0 then store('barred', entries) end
end
if owner ~= me then
  local waiters, place = live(queue)
  if place and waiters[place][2] > number then return '-0,' end
  if owner or (#waiters > 0 and place ~= 1) then
    local again = owner and tonumber(ends) - now or waiters[1][3] - now
    if ARGV[5] ~= '0' then
      waiters[place or #waiters + 1] = {instance, number, now + ARGV[5], ARGV[6]}
      store('queue', waiters)
      expireAfter(math.max(again, tonumber(ARGV[5])))
    end
    return '-' .. again .. ',' .. (redis.call('HGET', key, 'holder') or '')
  end
  if queue then
    if place then table.remove(waiters, 1) end
    store('queue', waiters)
  end
  stamp = string.format('%.0f', math.max(time[1] * 1000000 + time[2], (stamp or 0) + 1))
end
redis.call('HSET', key, 'mode', 'exclusive', 'owner', me, 'until', now + ARGV[3], 'stamp', stamp, 'holder', ARGV[4])
expireAfter(tonumber(ARGV[3]))
return '+' .. stamp
