-- The start of every script: reads the hash KEYS[1] on behalf of claim number ARGV[2] of the instance ARGV[1].
-- An instance has one claim on a key at a time, so a greater number ends all lesser ones. Times are Redis's, in ms.
local key, instance, number = KEYS[1], ARGV[1], tonumber(ARGV[2])
local me = instance .. ':' .. ARGV[2]
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
local owner, ends, stamp, queue, barred, last =
  unpack(redis.call('HMGET', key, 'owner', 'until', 'stamp', 'queue', 'barred', 'last'))
if owner and tonumber(ends) <= now then owner = false end
if owner and owner ~= me and string.sub(owner, 1, #instance + 1) == instance .. ':'
    and tonumber(string.sub(owner, #instance + 2)) < number then
  owner = false
  redis.call('HDEL', key, 'owner')
end

-- The entries of a list that have not expired, and the place of this instance's among them.
local function live(json)
  local entries, ours = {}, nil
  if json then
    for _, entry in ipairs(cjson.decode(json)) do
      if entry[3] > now then
        entries[#entries + 1] = entry
        if entry[1] == instance then ours = #entries end
      end
    end
  end
  return entries, ours
end

local function store(field, entries)
  if #entries > 0 then redis.call('HSET', key, field, cjson.encode(entries)) else redis.call('HDEL', key, field) end
end

-- The hash outlasts all that it records by 5 s, so that its stamp bridges a clock that steps back.
local function expireAfter(ms)
  if barred then
    for _, entry in ipairs((live(barred))) do ms = math.max(ms, entry[3] - now) end
  end
  redis.call('PEXPIRE', key, ms + 5000)
end
