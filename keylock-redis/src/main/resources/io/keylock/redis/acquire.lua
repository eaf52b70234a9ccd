-- ARGV: me, lease, who I am, how long to keep my place in line (0 for none), my channel.
-- Returns '+stamp', or '-ms until it is worth asking again,holder'.
if barred and select(2, live(barred)) then return '-0,' end
if owner ~= me then
  local waiters, place = live(queue)
  if owner or (#waiters > 0 and place ~= 1) then
    local again = owner and tonumber(ends) - now or waiters[1][2] - now
    if ARGV[4] ~= '0' then
      waiters[place or #waiters + 1] = {me, now + ARGV[4], ARGV[5]}
      store('queue', waiters)
      expireAfter(math.max(again, tonumber(ARGV[4])))
    end
    return '-' .. again .. ',' .. (redis.call('HGET', key, 'holder') or '')
  end
  if queue then
    if place then table.remove(waiters, 1) end
    store('queue', waiters)
  end
  stamp = string.format('%.0f', math.max(time[1] * 1000000 + time[2], (stamp or 0) + 1))
end
redis.call('HSET', key, 'mode', 'exclusive', 'owner', me, 'until', now + ARGV[2], 'stamp', stamp, 'holder', ARGV[3])
expireAfter(tonumber(ARGV[2]))
return '+' .. stamp
