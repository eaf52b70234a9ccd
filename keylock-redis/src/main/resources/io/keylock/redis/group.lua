-- Follows lists.lua in the scripts for locks. Readers and holders of permits are the members of a group, which owns the key.
-- No member's lease ends before `soonest` or after `until`, so all are read only when `soonest` has passed.
local GROUP = 'group'
count, soonest = tonumber(count), tonumber(soonest)

-- The members' values by field: all, or else about the first 32.
local function members(all)
  local found, cursor = {}, '0'
  repeat
    local page = redis.call('HSCAN', key, cursor, 'MATCH', 'member:*', 'COUNT', 32)
    cursor = page[1]
    for i = 1, #page[2], 2 do found[page[2][i]] = page[2][i + 1] end
  until cursor == '0' or (not all and next(found))
  return found
end

local function storeCount()
  if count > 0 then
    redis.call('HSET', key, 'members', count, 'soonest', soonest, 'until', ends)
  else
    owner = false
    redis.call('HDEL', key, 'owner', 'members', 'soonest')
  end
end

-- Removes the members whose leases have ended, which is all of them once the group has lost the key.
local function sweep()
  count, soonest, ends = 0, math.huge, 0
  for field, value in pairs(members(true)) do
    local its = tonumber(string.match(value, '^%d+'))
    if owner and its > now then
      count, soonest, ends = count + 1, math.min(soonest, its), math.max(ends, its)
    else
      redis.call('HDEL', key, field)
    end
  end
  storeCount()
end

-- This claim's stamp and holder, if it is a member whose lease stands.
local function membership()
  local value = owner == GROUP and redis.call('HGET', key, 'member:' .. id)
  if not value then return nil end
  local its, granted, holder = string.match(value, '^(%d+),(%d+),(.*)')
  if tonumber(its) > now then return granted, holder end
end

-- Starts or extends this member's lease. Further arguments are fields to write with it.
local function lease(ms, granted, holder, ...)
  local its = now + ms
  ends, soonest = math.max(ends, its), math.min(soonest, its)
  redis.call('HSET', key, 'member:' .. id, string.format('%.0f,%s,%s', its, granted, holder),
    'until', ends, 'soonest', soonest, ...)
  expireAfter(ends - now)
end

-- How many from the head of the line may join now. One that may not holds up all behind it, so none starves.
local function admitted(waiters)
  if owner and owner ~= GROUP then return 0 end
  local inside = owner and count or 0
  for i, waiter in ipairs(waiters) do
    if inside + i > (waiter[5] or 0) then return i - 1 end
  end
  return #waiters
end

-- Wakes those whose turn it is, with one message to each backend. It marks the members, so store the line afterwards.
-- The key is free whether or not this user may publish.
local function wake(waiters)
  local first = waiters[1]
  if first and not first[5] then
    if not owner then redis.pcall('PUBLISH', first[4], string.format('%.0f', first[2])) end
    return
  end
  local messages = {}
  for i = 1, admitted(waiters) do
    local waiter = waiters[i]
    if not waiter[6] then
      waiter[6] = 1
      messages[waiter[4]] = string.format('%s%.0f ', messages[waiter[4]] or '', waiter[2])
    end
  end
  for channel, numbers in pairs(messages) do redis.pcall('PUBLISH', channel, numbers) end
end

