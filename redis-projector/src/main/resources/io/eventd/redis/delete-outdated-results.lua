-- Deletes a bounded number of trailing results, if Redis was last caught up too long ago. It also deletes the offsets,
-- so that no batch applies meanwhile and a rebuild follows. Returns true if it deleted any result.
--
-- KEYS: the offsets hash, closed-through, closed-through-by-metric.
-- ARGV: the field of the time at which Redis was caught up, its maximum age in seconds, and JSON from
-- OutdatedResultCleaner.java.
local call = redis.call
local offsets_key, caught_up_field, metrics = KEYS[1], ARGV[1], cjson.decode(ARGV[3])
local MAX_DELETIONS = 1000

local function find_metric_with_results()
  for _, metric in ipairs(metrics) do
    if call('EXISTS', metric.group_index_key) == 1 then
      return metric
    end
  end
end

local caught_up_at = call('HGET', offsets_key, caught_up_field)
local is_outdated = caught_up_at and call('TIME')[1] - caught_up_at > tonumber(ARGV[2])
local metric = is_outdated and find_metric_with_results()
if not metric then
  return false
end

call('DEL', unpack(KEYS, 1, 3))
local groups = call('ZRANGE', metric.group_index_key, 0, MAX_DELETIONS - 1)
for _, group in ipairs(groups) do
  call('DEL', metric.result_key_prefix .. group)
end
call('ZREM', metric.group_index_key, unpack(groups))
call('HDEL', metric.versions_key, unpack(groups))
-- The field stays until the last result is deleted, so that any projector continues the deletion.
if find_metric_with_results() then
  call('HSET', offsets_key, caught_up_field, caught_up_at)
end
return true
