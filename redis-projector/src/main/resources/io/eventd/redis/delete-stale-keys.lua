-- Deletes a bounded number of the results of a kind that their metric's keep no longer lists.
-- Returns true if more may remain.
--
-- ARGV: the first checkpoint of the newest epoch that the caller has read, and JSON from StaleKeyCleaner.java.
local call = redis.call
local first_checkpoint = tonumber(ARGV[1])
local budget = 1000 -- the number of deletions that this call may still make

-- Returns the deleted groups. The namespace is empty if the budget is not exhausted afterwards.
local function delete_results(metric, namespace)
  local group_index_key = metric.group_index_key_prefix .. namespace
  local versions_key = metric.versions_key_prefix .. namespace
  local groups = call('ZRANGE', group_index_key, 0, budget - 1)
  for _, group in ipairs(groups) do
    call('DEL', metric.result_key_prefix .. namespace .. ':' .. group)
  end
  if #groups > 0 then
    call('ZREM', group_index_key, unpack(groups))
    call('HDEL', versions_key, unpack(groups))
  end
  budget = budget - #groups
  if budget > 0 then
    call('DEL', versions_key)
  end
  return groups
end

local function delete_latest_results(metric)
  local groups = delete_results(metric, 'latest')
  if budget > 0 then
    call('UNLINK', metric.group_expiries_key)
  else
    call('ZREM', metric.group_expiries_key, unpack(groups))
  end
end

local function delete_window_results(metric)
  for _, window_start in ipairs(call('ZRANGE', metric.window_expiries_key, 0, budget - 1)) do
    delete_results(metric, window_start)
    if budget > 0 then
      call('ZREM', metric.window_expiries_key, window_start)
      call('ZREM', metric.window_index_key, window_start)
      budget = budget - 1
    end
    if budget == 0 then
      return
    end
  end
end

for _, metric in ipairs(cjson.decode(ARGV[2])) do
  -- apply.lua stores this token. A caller that has not read the last upgrade must not delete what was stored since.
  local fencing_token = tonumber(call('HGET', metric.metadata_key, 'kept-since') or 1)
  if first_checkpoint >= fencing_token then
    if budget > 0 and not metric.keeps_latest and call('EXISTS', metric.group_expiries_key) == 1 then
      delete_latest_results(metric)
    end
    if budget > 0 and not metric.keeps_windows then
      delete_window_results(metric)
    end
  end
end
return budget == 0
