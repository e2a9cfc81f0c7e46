-- Reads one SCAN page with the values and TTLs of its keys. It is atomic, so no write batch can interleave.
--
-- ARGV: the cursor and the key pattern.
-- Returns the next cursor, the server time in milliseconds, and for each key its name, its value (empty if it is not a
-- string) and its TTL in milliseconds (negative if it does not expire).
local time = redis.call('TIME')
local page = redis.call('SCAN', ARGV[1], 'MATCH', ARGV[2], 'COUNT', 500)
local reply = { page[1], time[1] * 1000 + math.floor(time[2] / 1000) }
for _, key in ipairs(page[2]) do
    local value = redis.pcall('GET', key)
    if value then
        reply[#reply + 1] = key
        reply[#reply + 1] = type(value) == 'string' and value or ''
        reply[#reply + 1] = redis.call('PTTL', key)
    end
end
return reply
