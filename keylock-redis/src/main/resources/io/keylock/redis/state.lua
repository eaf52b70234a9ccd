-- The start of every script: reads the hash KEYS[1] on behalf of the claim with the id ARGV[1] and the number ARGV[2].
-- Times are Redis's, in ms.
local key, id, number = KEYS[1], ARGV[1], tonumber(ARGV[2])
local me = id .. ':' .. ARGV[2]
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
local owner, ends, stamp, queue, barred, last, count, soonest =
  unpack(redis.call('HMGET', key, 'owner', 'until', 'stamp', 'queue', 'barred', 'last', 'members', 'soonest'))
if owner and tonumber(ends) <= now then owner = false end

-- The entries of a list that have not expired, and the place among them of this claim's.
local function live(json)
  local entries, ours = {}, nil
  if json then
    for _, entry in ipairs(cjson.decode(json)) do
      if entry[3] > now then
        entries[#entries + 1] = entry
        if entry[1] == id then ours = #entries end
      end
    end
  end
  return entries, ours
end

local function store(field, entries)
  if #entries > 0 then redis.call('HSET', key, field, cjson.encode(entries)) else redis.call('HDEL', key, field) end
end

-- The hash outlasts all that it records by 5 s, so that its stamp bridges a clock that steps back.
-- A full server refuses a script only if its first write may take memory. So what must work there calls this first.
local function expireAfter(ms)
  if barred then
    for _, entry in ipairs((live(barred))) do ms = math.max(ms, entry[3] - now) end
  end
  redis.call('PEXPIRE', key, ms + 5000)
end
