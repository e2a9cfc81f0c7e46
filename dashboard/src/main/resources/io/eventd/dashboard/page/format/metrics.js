// Describes metric definitions.
import {formatDuration} from './times.js';

/** @import {AbsenceReason, Metric, ValueDefinition, WindowSpec} from '../api/types.js' */

/** @type {Record<AbsenceReason, string>} */
export const ABSENCE_LABELS = {
  pending: 'pending',
  'no-input': 'no input',
  'no-match': 'no match',
  'before-start': 'before the start',
  expired: 'expired',
  empty: 'empty',
  filtered: 'not found',
};

/** @param {string} iso an ISO 8601 period, such as P1M */
const formatPeriod = iso => iso.slice(1).replace('M', ' mo').replace('D', ' d').replace('Y', ' y');

/** @type {(size: string, slide: string) => string} */
const describeSlidingWindow = (size, slide) => `${size} windows${slide === size ? '' : `, every ${slide}`}`;

/** @param {WindowSpec} window */
export function describeWindow(window) {
  switch (window.kind) {
    case 'Fixed':
      return describeSlidingWindow(formatDuration(window.sizeMillis), formatDuration(window.slideMillis));
    case 'Calendar':
      return describeSlidingWindow(formatPeriod(window.size), formatPeriod(window.slide));
    case 'Session':
      return `sessions with a gap of ${formatDuration(window.gapMillis)}`;
    case 'Total':
      return 'running total';
    case 'Trailing':
      return `the last ${formatDuration(window.horizonMillis)}`;
  }
}

/** @param {NonNullable<Metric['top']>} top */
export const describeRanking = ({ascending, n, per}) =>
  `${ascending ? 'bottom' : 'top'} ${n}${per.length > 0 ? ` per ${per.join(', ')}` : ''}`;

/** @param {Metric} metric */
export const describeMetric = ({window, by, top, shape}) =>
  [
    top && describeRanking(top),
    describeWindow(window),
    by.length > 0 && `by ${by.join(', ')}`,
    shape === 'latest' && 'newest result only',
  ]
    .filter(Boolean)
    .join(' · ');

/**
 * Returns true if the value is an event time or a Kafka timestamp.
 * @param {ValueDefinition} definition
 */
export const isTimeValue = ({expression}) => /^(min|max|first|last)\(\s*_time(stamp)?\s*\)$/i.test(expression);

/** @param {Metric} metric */
export const getRowNoun = ({shape, by}) => (shape === 'sessions' ? 'session' : by.length > 0 ? 'group' : 'result');
