-- ARGV 3 to 8: the lease, who I am, how long to keep a place in line (0 for none), my channel, the place
-- in line that I take over from an ended claim (0 for none), and my capacity (0 to be alone).
-- Returns '+stamp', or '-ms until it is worth asking again,holders'.
local capacity = ARGV[8] ~= '0' and tonumber(ARGV[8]) or nil

local function holders()
  local holder, mode = unpack(redis.call('HMGET', key, 'holder', 'mode'))
  if owner ~= GROUP then return holder or '' end
  local names, seen = {}, {}
  for _, value in pairs(members(false)) do
    local name = string.match(value, '^%d+,%d+,(.*)')
    if not seen[name] then names[#names + 1], seen[name] = name, true end
  end
  return table.concat(names, ' and process ') .. ' (' .. mode .. ', ' .. count .. (count == 1 and ' holder)' or ' holders)')
end

if barred then
  local entries, ours = live(barred)
  if ours then return '-0,' end
  if #entries == 0 then store('barred', entries) end
end
if owner == GROUP and soonest <= now then sweep() end
local granted = capacity and membership()
if granted then
  expireAfter(ends - now)
  lease(ARGV[3], granted, ARGV[4])
  return '+' .. granted
elseif owner == me then
  expireAfter(tonumber(ARGV[3]))
else
  local waiters, place = live(queue)
  local inherited = tonumber(ARGV[7]) or 0
  local turn = place or (inherited > 0 and math.min(inherited, #waiters + 1)) or #waiters + 1
  if place then table.remove(waiters, place) end
  table.insert(waiters, turn, {id, number, now + ARGV[5], ARGV[6], capacity})
  if capacity and admitted(waiters) < turn or not capacity and (owner or turn ~= 1) then
    local held = (owner and ends or waiters[1][3]) - now
    if ARGV[5] ~= '0' then
      store('queue', waiters)
      expireAfter(math.max(held, tonumber(ARGV[5])))
    end
    return '-' .. (owner == GROUP and soonest - now or held) .. ',' .. holders()
  end
  stamp = string.format('%.0f', math.max(time[1] * 1000000 + time[2], (stamp or 0) + 1))
  if capacity then
    if not owner then
      if count then sweep() end
      owner, count, soonest, ends = GROUP, 0, math.huge, 0
    end
    count = count + 1
    lease(ARGV[3], stamp, ARGV[4], 'mode', capacity == 2147483647 and 'shared' or 'permits',
      'owner', GROUP, 'members', count, 'stamp', stamp, 'holder', ARGV[4])
  end
  if queue then
    table.remove(waiters, turn)
    -- Nobody has woken the others if a lease ran out, or if release 0.1.0 had the key.
    if capacity then wake(waiters) end
    store('queue', waiters)
  end
  if capacity then return '+' .. stamp end
end
redis.call('HSET', key, 'mode', 'exclusive', 'owner', me, 'until', now + ARGV[3], 'stamp', stamp, 'holder', ARGV[4])
expireAfter(tonumber(ARGV[3]))
return '+' .. stamp
