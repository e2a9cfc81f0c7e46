-- Advances closed-through to a checkpoint's watermark, if every partition is applied up to its given end offset. The
-- check is atomic with the write, so it holds for any partition assignment and even if Redis has just lost its data.
-- Returns the name of a JournalWatcher.PublishStatus.
--
-- KEYS: the offsets hash, closed-through, closed-through-by-metric.
-- ARGV: the watermark (empty if some metric has none), its checkpoint, the field of the oldest checkpoint that may be
-- published, the field that flags an eviction, the field of the time of this call, the number of metrics, a name and a
-- watermark for each metric, then pairs of an offset field and an end offset.

local offsets_key, watermark_key, by_metric_key = KEYS[1], KEYS[2], KEYS[3]
local watermark, checkpoint, checkpoint_field, evicted_field = ARGV[1], ARGV[2], ARGV[3], ARGV[4]
local caught_up_field = ARGV[5]
local first_offset_index = 7 + 2 * tonumber(ARGV[6])

local min_checkpoint = tonumber(redis.call('HGET', offsets_key, checkpoint_field) or 0)
if tonumber(checkpoint) < min_checkpoint then
  return redis.status_reply('SUPERSEDED')
end
if redis.call('HEXISTS', offsets_key, evicted_field) == 1 then
  return redis.status_reply('PENDING')
end
for i = first_offset_index, #ARGV, 2 do
  local applied_offset = redis.call('HGET', offsets_key, ARGV[i])
  if not applied_offset or tonumber(applied_offset) < tonumber(ARGV[i + 1]) then
    return redis.status_reply('PENDING')
  end
end
if tonumber(checkpoint) > min_checkpoint then
  redis.call('HSET', offsets_key, checkpoint_field, checkpoint)
end
redis.call('HSET', offsets_key, caught_up_field, redis.call('TIME')[1])
local stored_watermark = tonumber(redis.call('GET', watermark_key) or '')
if watermark ~= '' and (not stored_watermark or stored_watermark < tonumber(watermark)) then
  redis.call('SET', watermark_key, watermark)
end
-- Replaced and not merged, because an upgrade can remove a metric or give it a source that is further behind.
redis.call('DEL', by_metric_key)
for i = 7, first_offset_index - 1, 2 do
  redis.call('HSET', by_metric_key, ARGV[i], ARGV[i + 1])
end
return redis.status_reply('PUBLISHED')
