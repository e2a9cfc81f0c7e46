-- Returns two numbers for each namespace: the milliseconds for which none of its results expires, and the number of its
-- results, or -1 if only a scan can tell. The group index also lists expired results, and Redis announces no expiry.
--
-- KEYS: the expiries set of the namespace 'latest', then the probe key; see RedisConnectionProvider.runScript.
-- ARGV: the prefixes of the group indexes, the result keys and the versions hashes, the field of a window's least expiry,
-- then the namespaces.
local call = redis.call
local index_prefix, result_prefix, versions_prefix, min_expiry_field = ARGV[1], ARGV[2], ARGV[3], ARGV[4]
local time = call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)

local NEVER = 2 ^ 52
local UNKNOWN = -1
local MAX_EXPIRED_ENTRIES = 1000

-- Returns 0 for a missing key.
local function read_latest_ttl(group)
  local ttl = call('PTTL', result_prefix .. 'latest:' .. group)
  return ttl == -1 and NEVER or math.max(ttl, 0)
end

-- Running totals and trailing results never expire.
local function inspect_permanent(namespace)
  return NEVER, call('ZCARD', index_prefix .. namespace)
end

local function inspect_window(namespace)
  local ttl = tonumber(call('HGET', versions_prefix .. namespace, min_expiry_field) or 0) - now
  if ttl <= 0 then
    return 0, UNKNOWN
  end
  return ttl, call('ZCARD', index_prefix .. namespace)
end

-- Visits the groups in the order of their expiry, up to the first that has a result. A retracted one is not indexed, nor
-- is the entry of a version; see apply.lua.
local function inspect_latest()
  local index_key = index_prefix .. 'latest'
  local size, expired_count = call('ZCARD', index_key), 0
  local groups = call('ZRANGE', KEYS[1], 0, MAX_EXPIRED_ENTRIES - 1)
  for _, group in ipairs(groups) do
    local ttl = read_latest_ttl(group)
    if ttl > 0 then
      return expired_count == 0 and ttl or 0, size - expired_count
    elseif call('ZSCORE', index_key, group) then
      expired_count = expired_count + 1
    end
  end
  return 0, UNKNOWN
end

local reply = {}
for i = 5, #ARGV do
  local inspect = ARGV[i] == 'latest' and inspect_latest or tonumber(ARGV[i]) and inspect_window or inspect_permanent
  local ttl, count = inspect(ARGV[i])
  reply[#reply + 1] = ttl
  reply[#reply + 1] = count
end
return reply
