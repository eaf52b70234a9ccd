-- Follows state.lua: the line, the barred claims, and the expiry that must outlast them.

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
