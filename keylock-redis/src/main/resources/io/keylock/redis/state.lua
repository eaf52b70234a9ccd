-- The start of every script: reads the hash KEYS[1] on behalf of the claim with the id ARGV[1] and the number ARGV[2].
-- Times are Redis's, in ms.
local key, id, number = KEYS[1], ARGV[1], tonumber(ARGV[2])
local me = id .. ':' .. ARGV[2]
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
local owner, ends, stamp, queue, barred, last, count, soonest =
  unpack(redis.call('HMGET', key, 'owner', 'until', 'stamp', 'queue', 'barred', 'last', 'members', 'soonest'))
if owner and tonumber(ends) <= now then owner = false end
