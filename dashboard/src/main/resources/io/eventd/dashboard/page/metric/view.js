import {COLOR_COUNT} from '../chart/chart.js';
import {DAY_MILLIS, HOUR_MILLIS, MINUTE_MILLIS} from '../format/times.js';

/** @typedef {ReturnType<typeof parseView>} View */

export const MAX_COMPARED_GROUPS = COLOR_COUNT;

/** The values of the `range` parameter. */
export const RELATIVE_RANGES = new Map([
  ['1h', {label: 'Last hour', millis: HOUR_MILLIS}],
  ['6h', {label: 'Last 6 hours', millis: 6 * HOUR_MILLIS}],
  ['24h', {label: 'Last 24 hours', millis: DAY_MILLIS}],
  ['7d', {label: 'Last 7 days', millis: 7 * DAY_MILLIS}],
  ['30d', {label: 'Last 30 days', millis: 30 * DAY_MILLIS}],
]);

/**
 * Reads the state of a metric's page from its address. Times are passed to the API as they are, and it validates them.
 * @param {URLSearchParams} parameters
 * @param {number} now
 */
export function parseView(parameters, now) {
  const range = parameters.get('range');
  const rangeMillis = RELATIVE_RANGES.get(range ?? '')?.millis;
  /** @param {string} name */
  const parseOffset = name => Math.max(0, Math.floor(Number(parameters.get(name))) || 0);
  return {
    range: rangeMillis ? range : null,
    // Rounding keeps the URLs of the requests constant between updates.
    from: rangeMillis ? String(now - (now % MINUTE_MILLIS) - rangeMillis) : parameters.get('from'),
    to: parameters.get('to'),
    window: parameters.get('window'),
    groups: [...new Set(parameters.getAll('group'))].slice(0, MAX_COMPARED_GROUPS),
    value: parameters.get('value'),
    search: parameters.get('search'),
    sort: parameters.get('sort'),
    order: parameters.get('order'),
    offset: parseOffset('offset'),
    historyOffset: parseOffset('history-offset'),
  };
}
