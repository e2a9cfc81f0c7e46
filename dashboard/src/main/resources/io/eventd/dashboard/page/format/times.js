// Formats times in the zone of a metric or of the pipeline, never in that of the browser.

/** @import {Bounds} from '../api/types.js' */

export const MINUTE_MILLIS = 60_000;
export const HOUR_MILLIS = 60 * MINUTE_MILLIS;
export const DAY_MILLIS = 24 * HOUR_MILLIS;

/** @type {[number, string][]} */
const DURATION_UNITS = [
  [DAY_MILLIS, 'd'],
  [HOUR_MILLIS, 'h'],
  [MINUTE_MILLIS, 'min'],
  [1000, 's'],
];

/** @type {Map<string, Intl.DateTimeFormat>} */
const formatCache = new Map();

/**
 * Converts a Java zone id to one that Intl accepts.
 * @param {string} zone
 */
export const formatZone = zone => (zone === 'Z' ? 'UTC' : zone.replace(/^(UTC|GMT|UT)(?=[+-])/, ''));

/**
 * Returns the date as YYYY-MM-DD and the time as HH:MM:SS.
 * @type {(millis: number, zone: string) => {date: string, time: string}}
 */
export function toLocalTime(millis, zone) {
  // The Swedish locale has the formats of ISO 8601.
  const format =
    formatCache.get(zone) ??
    new Intl.DateTimeFormat('sv-SE', {timeZone: formatZone(zone), dateStyle: 'short', timeStyle: 'medium'});
  formatCache.set(zone, format);
  const [date, time] = format.format(millis).split(' ');
  return {date, time};
}

/**
 * Returns the value for a datetime-local input.
 * @type {(millis: number, zone: string) => string}
 */
export function formatLocalIso(millis, zone) {
  const {date, time} = toLocalTime(millis, zone);
  return `${date}T${time}`;
}

/** @type {(millis: number, zone: string) => boolean} */
export const isMidnight = (millis, zone) => toLocalTime(millis, zone).time === '00:00:00';

/**
 * Includes the date unless it is today.
 * @type {(millis: number, zone: string, hasSeconds?: boolean) => string}
 */
export function formatTime(millis, zone, hasSeconds = true) {
  const {date, time} = toLocalTime(millis, zone);
  const timeText = hasSeconds ? time : time.slice(0, 5);
  return date === toLocalTime(Date.now(), zone).date ? timeText : `${date} ${timeText}`;
}

/**
 * A window of whole days is named by the days that it contains.
 * @type {(window: Bounds, zone: string) => string}
 */
export function formatWindow({start, end}, zone) {
  const firstDate = toLocalTime(start, zone).date;
  const lastDate = toLocalTime(end - 1, zone).date;
  if (isMidnight(start, zone) && isMidnight(end, zone)) {
    return firstDate === lastDate ? firstDate : `${firstDate} – ${lastDate}`;
  }
  const hasSeconds = start % MINUTE_MILLIS !== 0 || end % MINUTE_MILLIS !== 0;
  const localEnd = toLocalTime(end, zone);
  const endTime = hasSeconds ? localEnd.time : localEnd.time.slice(0, 5);
  return `${formatTime(start, zone, hasSeconds)} – ${firstDate === lastDate ? '' : `${localEnd.date} `}${endTime}`;
}

/**
 * Rounds down to the largest unit that fits twice.
 * @param {number} millis
 */
export function formatAge(millis) {
  const [unitMillis, unit] = DURATION_UNITS.find(([size]) => millis >= 2 * size) ?? [1000, 's'];
  return `${Math.floor(Math.max(0, millis) / unitMillis)} ${unit}`;
}

/**
 * Uses the largest unit that divides the duration.
 * @param {number} millis
 */
export function formatDuration(millis) {
  const [unitMillis, unit] = DURATION_UNITS.find(([size]) => millis > 0 && millis % size === 0) ?? [1, 'ms'];
  return `${millis / unitMillis} ${unit}`;
}
