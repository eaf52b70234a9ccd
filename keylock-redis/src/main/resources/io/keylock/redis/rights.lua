-- Tries what the other scripts and the client need, on the unused key KEYS[1], and leaves nothing behind.
-- ARGV 1: a channel. The rest: further commands, with their arguments. Returns the names of those that are forbidden.
local key, channel, forbidden = KEYS[1], ARGV[1], {}

local function try(command, ...)
  local reply = redis.pcall(command, ...)
  local problem = type(reply) == 'table' and reply.err and string.lower(reply.err) or ''
  -- Any other error, such as that of a full server, may pass.
  for _, sign in ipairs({'acl', 'noperm', 'user executing', 'unknown'}) do
    if string.find(problem, sign, 1, true) then
      forbidden[#forbidden + 1] = command
      return
    end
  end
end

-- For commands that no script may run. Redis can say so from version 7.
local function ask(command, ...)
  local answered, allowed = pcall(function(...) return redis.acl_check_cmd(...) end, command, ...)
  if answered and not allowed then forbidden[#forbidden + 1] = command end
end

try('TIME')
try('HGET', key, 'mode')
try('HMGET', key, 'mode')
try('HSCAN', key, 0)
try('HSET', key, 'mode', 'check')
try('PEXPIRE', key, 5000)
try('HDEL', key, 'mode')
try('PUBLISH', channel, '0')
ask('SUBSCRIBE', channel)
ask('UNSUBSCRIBE', channel)
for i = 2, #ARGV do
  local words = {}
  for word in string.gmatch(ARGV[i], '%S+') do words[#words + 1] = word end
  ask(unpack(words))
end
return table.concat(forbidden, ', ')
