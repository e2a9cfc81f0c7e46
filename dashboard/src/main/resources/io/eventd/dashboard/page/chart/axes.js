// Chooses the ticks of a chart's axes.
import {formatLocalIso, isMidnight, MINUTE_MILLIS, toLocalTime} from '../format/times.js';

/** @import {Bounds} from '../api/types.js' */

/** The numbers of windows between two labels that give round times. */
const LABEL_STRIDES = [1, 2, 3, 5, 6, 10, 12, 15, 30, 60, 120, 180, 360, 720];

/**
 * Returns round values, in ascending order, that span zero and all of `values`.
 * @type {(values: number[], maxIntervalCount: number) => number[]}
 */
export function chooseValueTicks(values, maxIntervalCount) {
  const min = Math.min(0, ...values);
  const max = Math.max(0, ...values);
  if (min === max) return [0, 1];
  const minStep = Math.max((max - min) / maxIntervalCount, values.every(Number.isInteger) ? 1 : 0);
  const magnitude = 10 ** Math.floor(Math.log10(minStep));
  const step = magnitude * ([1, 2, 5].find(factor => factor * magnitude >= minStep) ?? 10);
  const firstIndex = Math.floor(min / step);
  return Array.from({length: Math.ceil(max / step) - firstIndex + 1}, (_, index) => (firstIndex + index) * step);
}

/**
 * Labels some of the consecutive `windows` by their start. The first label has the date, as has each that changes it.
 * @type {(windows: Bounds[], zone: string, maxTickCount: number) => {index: number, lines: string[]}[]}
 */
export function chooseTimeTicks(windows, zone, maxTickCount) {
  const [first, second] = windows;
  const minStride = Math.ceil(windows.length / maxTickCount);
  const stride = LABEL_STRIDES.find(candidate => candidate >= minStride) ?? minStride;
  // Counting windows from the local epoch keeps each label on its window while the chart advances.
  const slideMillis = (second?.start ?? first.end) - first.start;
  const firstOrdinal = Math.floor(Date.parse(`${formatLocalIso(first.start, zone)}Z`) / slideMillis);
  const alignedIndexes = [...windows.keys()].filter(index => (firstOrdinal + index) % stride === 0);
  const indexes = alignedIndexes.length > 0 ? alignedIndexes : [0];
  const hasWholeDays = isMidnight(first.start, zone) && isMidnight(first.start + slideMillis, zone);
  const hasSeconds = indexes.some(index => windows[index].start % MINUTE_MILLIS !== 0);
  const times = indexes.map(index => toLocalTime(windows[index].start, zone));
  return times.map(({date, time}, position) => ({
    index: indexes[position],
    lines: hasWholeDays
      ? [date]
      : [hasSeconds ? time : time.slice(0, 5), ...(date === times[position - 1]?.date ? [] : [date])],
  }));
}
