-- Reads fields of a hash, the keys that they describe, and the metric's watermark and dimensions atomically, so that
-- no batch is applied between the reads. Returns four arrays.
--
-- KEYS: the hash, closed-through-by-metric, the metric's metadata hash, then the keys.
-- ARGV: the metric, the prefix of the metadata fields that hold a dimension, then the fields.
local call = redis.call
local metric, dimension_prefix = ARGV[1], ARGV[2]

local dimensions = {} -- pairs of a field and its value
for _, field in ipairs(call('HKEYS', KEYS[3])) do
  if field:sub(1, #dimension_prefix) == dimension_prefix then
    dimensions[#dimensions + 1] = field
    dimensions[#dimensions + 1] = call('HGET', KEYS[3], field)
  end
end
return {
  call('HMGET', KEYS[1], unpack(ARGV, 3)),
  call('MGET', unpack(KEYS, 4)),
  call('HMGET', KEYS[2], metric),
  dimensions,
}
