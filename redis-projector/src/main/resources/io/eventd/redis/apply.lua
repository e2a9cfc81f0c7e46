-- Atomically applies one batch of results and stores the consumer's offsets.
--
-- 1. Check the type of every key that is not simply overwritten, because Redis does not roll back a failed script.
-- 2. Compare the stored offsets with those that the batch expects. If they differ, another projector owns the
--    partitions or Redis has lost writes, and the batch is rejected.
-- 3. Delete closed-through if it predates a reprocessing or a rollback that the batch belongs to.
-- 4. Write, index and publish each result whose version is greater than the stored one.
-- 5. Remove expired index entries, and store the new offsets.
--
-- While the results channel has no subscribers, batches omit the records to publish, which are most of their bytes.
-- Such a batch is rejected once there is a subscriber.
--
-- KEYS[1] is the probe key; see RedisConnectionProvider.runScript.
-- ARGV[1] is MessagePack from WriteBatch.java, and includes the key names. Results are grouped by namespace: one
-- window, the running totals, the trailing results, or each group's latest. A namespace holds parallel arrays that are
-- sorted by group. Versions are encoded so that string order is version order.

local call = redis.call
local batch = cmsgpack.unpack(ARGV[1])

local NEVER = batch.never -- the expiry of a key that never expires
local RETRACTED = ''
local TOMBSTONE = '' -- the version of a Kafka tombstone, which supersedes the records before it and none after it
local HAS_PXAT = redis.REDIS_VERSION_NUM -- defined from Redis 7; older versions may lack SET ... PXAT
local VERSION_ENTRY_PREFIX = '%version:' -- no group begins with it; see writers.LATEST_WINDOW
local MAX_PRUNED_ENTRIES = 4000 -- more than one batch can add

-- Lua's default conversion would format a timestamp with an exponent.
local function format_integer(number)
  return string.format('%.0f', number)
end

local function set_expiry(key, expiry)
  if expiry == NEVER then
    call('PERSIST', key)
  else
    call('PEXPIREAT', key, expiry)
  end
end

local function set_or_delete(key, value, expiry)
  if value == RETRACTED then
    call('DEL', key)
  elseif expiry == NEVER then
    call('SET', key, value)
  elseif HAS_PXAT then
    call('SET', key, value, 'PXAT', expiry)
  else
    call('SET', key, value)
    call('PEXPIREAT', key, expiry)
  end
end

local function call_unless_empty(command, key, arguments)
  if #arguments > 0 then
    call(command, key, unpack(arguments))
  end
end

-- A replay also rewrites an equal version, which restores a missing key.
local function should_overwrite(version, stored_version)
  return not stored_version
    or version > stored_version
    or (version == stored_version and batch.replay)
    or version == TOMBSTONE
end

-- Publishes the results that have a value, which are those that were applied. It precedes the write of their versions,
-- so that the retry of a batch whose PUBLISH was denied publishes them.
local function publish_results(metric, namespace)
  local values, versions, records = namespace.values, namespace.versions, namespace.records
  local channel = batch.results_channel
  for i = 1, records and #records or 0 do
    if values[i] and versions[i] ~= TOMBSTONE then
      call('PUBLISH', channel, records[i])
    end
  end
  -- Only the dashboard subscribes here, so a missing ACL for this channel must not fail the batch.
  local sequence = call('HINCRBY', batch.offsets_key, batch.change_sequence_field, 1)
  redis.pcall(
    'PUBLISH', batch.changes_channel, cmsgpack.pack(sequence, metric.name, namespace.name, namespace.groups, values))
end

-- If every group is new to the namespace, writes the payloads without reading any version, and returns true.
-- If there are as many index entries as versions, no group is retracted, so a group that ZADD adds has no version.
-- One field of the hash is not a version; see update_min_expiry.
local function insert_new_results(metric, namespace)
  local groups, versions_key, index_key = namespace.groups, namespace.versions_key, namespace.group_index_key
  if call('HEXISTS', versions_key, groups[1]) == 1 or call('HLEN', versions_key) - 1 ~= call('ZCARD', index_key) then
    return false
  end
  local arguments = {}
  for i = 1, #groups do
    arguments[2 * i - 1] = '0'
    arguments[2 * i] = groups[i]
  end
  if call('ZADD', index_key, unpack(arguments)) < #groups then
    return false
  end
  local versions, values, expiries = namespace.versions, namespace.values, namespace.expiries
  local key_prefix = namespace.result_key_prefix
  for i = 1, #groups do
    local group = groups[i]
    set_or_delete(key_prefix .. group, values[i], expiries[i])
    arguments[2 * i - 1], arguments[2 * i] = group, versions[i]
  end
  publish_results(metric, namespace)
  call('HSET', versions_key, unpack(arguments))
  return true
end

-- Writes each result that is newer than the stored one, and returns the groups whose versions it has deleted.
--
-- A retracted result keeps its version, so that a replay cannot restore it, unless deletes_version(i) is true.
-- is_obsolete(i, stored_version) must then reject the results that preceded it. Both functions are optional.
local function merge_results(metric, namespace, deletes_version, is_obsolete)
  local groups, versions, values = namespace.groups, namespace.versions, namespace.values
  local expiries, key_prefix = namespace.expiries, namespace.result_key_prefix
  local stored_versions = call('HMGET', namespace.versions_key, unpack(groups))
  local version_args, version_arg_count = {}, 0
  local index_args, index_arg_count = {}, 0
  local retracted_groups, deleted_groups = {}, {}
  local newest -- the index of the current group's newest result so far
  for i = 1, #groups do
    local group = groups[i]
    local stored_version = newest and versions[newest] or stored_versions[i]
    if should_overwrite(versions[i], stored_version) and not (is_obsolete and is_obsolete(i, stored_version)) then
      newest = i
    else
      values[i] = false -- not applied, so not published
    end
    if newest and groups[i + 1] ~= group then
      local value = values[newest]
      set_or_delete(key_prefix .. group, value, expiries[newest])
      if value == RETRACTED and deletes_version and deletes_version(newest) then
        deleted_groups[#deleted_groups + 1] = group
      else
        version_args[version_arg_count + 1], version_args[version_arg_count + 2] = group, versions[newest]
        version_arg_count = version_arg_count + 2
      end
      if value == RETRACTED then
        retracted_groups[#retracted_groups + 1] = group
      else
        index_args[index_arg_count + 1], index_args[index_arg_count + 2] = '0', group
        index_arg_count = index_arg_count + 2
      end
      newest = nil
    end
  end
  call_unless_empty('ZADD', namespace.group_index_key, index_args)
  call_unless_empty('ZREM', namespace.group_index_key, retracted_groups)
  if index_arg_count > 0 or #retracted_groups > 0 then
    publish_results(metric, namespace)
  end
  call_unless_empty('HSET', namespace.versions_key, version_args)
  call_unless_empty('HDEL', namespace.versions_key, deleted_groups)
  return deleted_groups
end

-- An expiries set scores each index entry with the greatest expiry of its results. Returns the new score, and true if
-- the entry is new.
local function extend_expiry(expiries_key, entry, expiry)
  local stored_expiry = call('ZSCORE', expiries_key, entry)
  if stored_expiry and tonumber(stored_expiry) >= tonumber(expiry) then
    return format_integer(stored_expiry), false
  end
  call('ZADD', expiries_key, expiry, entry)
  return expiry, not stored_expiry
end

-- Until this time, every group in a window's index has a result. It is unknown, or 0, for a window that eventd 0.1 began.
local function update_min_expiry(namespace, is_new_window)
  local versions_key, field = namespace.versions_key, namespace.min_expiry_field
  local stored_expiry = is_new_window and NEVER or call('HGET', versions_key, field) or 0
  call('HSET', versions_key, field, format_integer(math.min(tonumber(stored_expiry), tonumber(namespace.min_expiry))))
end

local function always()
  return true
end

-- By a namespace's kind, the function that writes it. See NamespaceBatch.Kind.
local writers = {}

-- A window's versions and group index expire with its last result.
function writers.WINDOW(metric, namespace)
  local index = metric.window_index
  local expiry, is_new_window = extend_expiry(index.expiries_key, namespace.name, namespace.max_expiry)
  update_min_expiry(namespace, is_new_window)
  if namespace.has_retractions or not insert_new_results(metric, namespace) then
    merge_results(metric, namespace)
  end
  set_expiry(namespace.versions_key, expiry)
  set_expiry(namespace.group_index_key, expiry)
  if call('EXISTS', namespace.group_index_key) == 1 then
    call('ZADD', index.index_key, namespace.name, namespace.name)
  else
    call('ZREM', index.index_key, namespace.name)
  end
end

-- The namespace 'latest' is written to indefinitely, so its groups expire individually. A group's score is the expiry of
-- its result, which read-expiries.lua relies on. Its version must outlive every record that it supersedes, or a replay
-- would apply that record. If one of them expires later than the result, the version gets an entry of its own.
function writers.LATEST_WINDOW(metric, namespace)
  merge_results(metric, namespace)
  local expiries_key = metric.latest_index.expiries_key
  for i, group in ipairs(namespace.groups) do
    local result_expiry, superseded_expiry = call('ZSCORE', expiries_key, group), namespace.expiries[i]
    if namespace.values[i] then
      result_expiry, superseded_expiry = superseded_expiry, result_expiry
      call('ZADD', expiries_key, result_expiry, group)
    end
    if tonumber(superseded_expiry or 0) > tonumber(result_expiry or 0) then
      extend_expiry(expiries_key, VERSION_ENTRY_PREFIX .. group, superseded_expiry)
    end
  end
end

-- Trailing results are applied only in offset order, so a retracted one needs no version.
function writers.TRAILING(metric, namespace)
  merge_results(metric, namespace, always)
end

-- The versions hash holds a range of offsets that have been applied to it. A record in that range whose group has no
-- version has been retracted since. The range is lost with the hash, so a replay still repairs that.
function writers.TOTAL(metric, namespace)
  local versions_key, offsets = namespace.versions_key, namespace.offsets
  call('HSETNX', versions_key, namespace.range_start_field, format_integer(namespace.first_offset))
  local range = call('HMGET', versions_key, namespace.range_start_field, namespace.range_end_field)
  local range_start, range_end = tonumber(range[1]), tonumber(range[2] or 0)
  local function deletes_version(i)
    return offsets[i] >= range_start
  end
  local function is_obsolete(i, stored_version)
    return not stored_version and offsets[i] >= range_start and offsets[i] < range_end
  end
  if #merge_results(metric, namespace, deletes_version, is_obsolete) > 0 and namespace.last_offset > range_end then
    call('HSET', versions_key, namespace.range_end_field, format_integer(namespace.last_offset))
  end
end

-- The totals have been written by now, so a group that has no version among them is retracted. A retraction keeps its
-- version only if it has an expiry; see ParsedResultRecord.computeExpiry.
function writers.LATEST_TOTAL(metric, namespace)
  local values, expiries, expiries_key = namespace.values, namespace.expiries, metric.latest_index.expiries_key
  local total_versions = call('HMGET', namespace.total_versions_key, unpack(namespace.groups))
  local function deletes_version(i)
    return expiries[i] == NEVER
  end
  local function is_obsolete(i, stored_version)
    if total_versions[i] then
      return false
    end
    return values[i] ~= RETRACTED or (not stored_version and deletes_version(i))
  end
  local deleted_groups = merge_results(metric, namespace, deletes_version, is_obsolete)
  for i, group in ipairs(namespace.groups) do
    if values[i] then
      call('ZADD', expiries_key, expiries[i], group)
    end
  end
  call_unless_empty('ZREM', expiries_key, deleted_groups)
end

local function write_metric_latest(metric)
  local latest = metric.latest
  if latest and should_overwrite(latest.version, call('HGET', metric.metadata_key, 'latest-rank')) then
    set_or_delete(latest.key, latest.value, NEVER)
    call('HSET', metric.metadata_key, 'latest-rank', latest.version, 'latest-record', latest.record)
  end
end

-- delete-stale-keys.lua deletes nothing for a caller whose policies are older than this token.
local function advance_fencing_token(metric)
  if metric.fencing_token > tonumber(call('HGET', metric.metadata_key, 'kept-since') or 1) then
    call('HSET', metric.metadata_key, 'kept-since', format_integer(metric.fencing_token))
  end
end

-- advance-watermark.lua sets closed-through again only from a checkpoint at or after the stored one.
local function invalidate_watermark(watermark)
  if watermark.min_checkpoint > tonumber(call('HGET', batch.offsets_key, watermark.checkpoint_field) or 0) then
    call('HSET', batch.offsets_key, watermark.checkpoint_field, format_integer(watermark.min_checkpoint))
    call('DEL', watermark.key, watermark.by_metric_key)
  end
end

-- Returns the groups of the removed entries that have no other entry left.
local function select_expired_versions(expiries_key, removed_entries)
  local groups = {}
  for _, entry in ipairs(removed_entries) do
    local is_version = entry:sub(1, #VERSION_ENTRY_PREFIX) == VERSION_ENTRY_PREFIX
    local group = is_version and entry:sub(#VERSION_ENTRY_PREFIX + 1) or entry
    if not call('ZSCORE', expiries_key, is_version and group or VERSION_ENTRY_PREFIX .. group) then
      groups[#groups + 1] = group
    end
  end
  return groups
end

-- Removes an index's expired entries. Its keys expire with the last entry, so they go even if no projector runs.
local function prune_index(index, now, changed)
  local expired = call('ZRANGEBYSCORE', index.expiries_key, '-inf', '(' .. now, 'LIMIT', 0, MAX_PRUNED_ENTRIES)
  call_unless_empty('ZREM', index.expiries_key, expired)
  call_unless_empty('ZREM', index.index_key, expired)
  if index.versions_key then
    call_unless_empty('HDEL', index.versions_key, select_expired_versions(index.expiries_key, expired))
  end
  local max_expiry = changed and call('ZRANGE', index.expiries_key, -1, -1, 'WITHSCORES')[2]
  if max_expiry then
    for _, key in pairs(index) do
      set_expiry(key, format_integer(max_expiry))
    end
  end
end

-- Returns an ApplyStatus; see ApplyStatus.java. If the ACL denies one of these commands, it assumes subscribers.
local function detect_subscribers()
  if redis.pcall('PUBSUB', 'NUMPAT') ~= 0 or redis.pcall('PUBSUB', 'NUMSUB', batch.results_channel)[2] ~= 0 then
    return 'LOCAL_SUBSCRIBERS'
  end
  if batch.is_cluster then
    return 'NO_LOCAL_SUBSCRIBERS'
  end
  local replication = redis.pcall('INFO', 'replication')
  local has_no_replica = type(replication) == 'string' and replication:find('repl_backlog_active:0', 1, true)
  return has_no_replica and 'NO_SUBSCRIBERS' or 'NO_LOCAL_SUBSCRIBERS'
end

for key, expected_type in pairs(batch.key_types) do
  local actual_type = call('TYPE', key).ok
  if actual_type ~= expected_type and actual_type ~= 'none' then
    return redis.error_reply(
      'WRONGTYPE ' .. key .. ' holds a ' .. actual_type .. ' that eventd did not write; delete it')
  end
end
for _, update in ipairs(batch.offset_updates) do
  if (call('HGET', batch.offsets_key, update.field) or '') ~= update.expected then
    return redis.status_reply('REJECTED')
  end
end
local status = detect_subscribers()
if batch.expects_no_subscribers and status ~= 'NO_SUBSCRIBERS' then
  return redis.status_reply('REJECTED')
end

invalidate_watermark(batch.watermark)
for _, metric in ipairs(batch.metrics) do
  advance_fencing_token(metric)
  call_unless_empty('HSET', metric.metadata_key, metric.dimensions)
  for _, namespace in ipairs(metric.namespaces) do
    writers[namespace.kind](metric, namespace)
  end
  write_metric_latest(metric)
end

local time = call('TIME')
local now = format_integer(time[1] * 1000 + math.floor(time[2] / 1000))
for _, metric in ipairs(batch.metrics) do
  prune_index(metric.window_index, now, #metric.namespaces > 0)
  prune_index(metric.latest_index, now, #metric.namespaces > 0)
end

for _, update in ipairs(batch.offset_updates) do
  if update.value ~= update.expected then
    if update.value == '' then
      call('HDEL', batch.offsets_key, update.field)
    else
      call('HSET', batch.offsets_key, update.field, update.value)
    end
  end
end
return redis.status_reply(status)
