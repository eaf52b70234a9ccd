-- Returns '+time before which the work must not start (0 for none),now'.
return '+' .. (redis.call('HGET', key, 'not-before') or '0') .. ',' .. string.format('%.0f', now)
