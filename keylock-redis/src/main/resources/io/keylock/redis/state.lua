-- The start of every script: reads the hash KEYS[1] on behalf of the acquisition ARGV[1]. Times are Redis's own, in ms.
local key, me = KEYS[1], ARGV[1]
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
local owner, ends, stamp, queue, barred, last =
  unpack(redis.call('HMGET', key, 'owner', 'until', 'stamp', 'queue', 'barred', 'last'))
if owner and tonumber(ends) <= now then owner = false end

-- The entries of a list that have not expired, and the place of mine among them.
local function live(json)
  local entries, mine = {}, nil
  if json then
    for _, entry in ipairs(cjson.decode(json)) do
      if entry[2] > now then
        entries[#entries + 1] = entry
        if entry[1] == me then mine = #entries end
      end
    end
  end
  return entries, mine
end

local function store(field, entries)
  if #entries > 0 then redis.call('HSET', key, field, cjson.encode(entries)) else redis.call('HDEL', key, field) end
end

-- The hash outlasts all that it records by 5 s, so that its stamp bridges a clock that steps back.
local function expireAfter(ms)
  if barred then
    for _, entry in ipairs((live(barred))) do ms = math.max(ms, entry[2] - now) end
  end
  redis.call('PEXPIRE', key, ms + 5000)
end
