import {isNumeric} from '../api/json.js';

/** @import {Numeric, Value} from '../api/types.js' */

const MAX_FRACTION_DIGITS = 6;
const SIGNIFICANT_DIGITS = 3;

/** @type {Map<string, Intl.NumberFormat>} */
const formatCache = new Map();

/**
 * Passes the value as text, which Intl formats without converting it to a double.
 * @type {(value: Numeric, options: Intl.NumberFormatOptions) => string}
 */
function formatNumber(value, options) {
  const key = JSON.stringify(options);
  const format = formatCache.get(key) ?? new Intl.NumberFormat('en-US', options);
  formatCache.set(key, format);
  return format.format(/** @type {`${number}`} */ (String(value)));
}

/** @param {Numeric} value */
export const formatExact = value => formatNumber(value, {maximumFractionDigits: 100});

/** @type {(count: number, noun: string, isLowerBound?: boolean) => string} */
export const formatCount = (count, noun, isLowerBound = false) =>
  `${isLowerBound ? 'at least ' : ''}${formatExact(count)} ${noun}${count === 1 ? '' : 's'}`;

/**
 * Returns the number of fraction digits for a column, which aligns its decimal points.
 * @param {(Value | undefined)[]} values
 */
export function chooseFractionDigits(values) {
  const numbers = values.filter(isNumeric);
  if (numbers.every(value => /^-?\d+(\.0*)?$/.test(String(value)))) return 0;
  const maxMagnitude = Math.max(...numbers.map(value => Math.abs(Number(value))));
  const digits = SIGNIFICANT_DIGITS - 1 - Math.floor(Math.log10(maxMagnitude));
  return Math.min(MAX_FRACTION_DIGITS, Math.max(2, digits));
}

/** @param {Numeric} value */
function formatSignificant(value) {
  const isTiny = Number(value) !== 0 && Math.abs(Number(value)) < 1e-4;
  return formatNumber(value, {
    notation: isTiny ? 'scientific' : 'compact',
    maximumSignificantDigits: SIGNIFICANT_DIGITS,
  });
}

/**
 * Never rounds a nonzero value to zero.
 * @param {Numeric} value
 */
export function formatRounded(value, fractionDigits = chooseFractionDigits([value])) {
  const magnitude = Math.abs(Number(value));
  return magnitude > 0 && magnitude < 10 ** -fractionDigits
    ? formatSignificant(value)
    : formatNumber(value, {minimumFractionDigits: fractionDigits, maximumFractionDigits: fractionDigits});
}

/** Formats a tick of a value axis, such as 1.5K or 0.002. */
export const formatTick = formatSignificant;

/** @param {number} perSecond */
export const formatRate = perSecond =>
  `${perSecond >= 10 ? formatRounded(perSecond, 0) : formatNumber(perSecond, {maximumSignificantDigits: 2})}/s`;

/**
 * @param {Value | undefined} value
 * @returns {string} the value with all its digits
 */
export function formatValue(value) {
  if (value == null) return '–';
  if (isNumeric(value)) return formatExact(value);
  if (Array.isArray(value)) return `[${value.map(formatValue).join(', ')}]`;
  if (typeof value !== 'object') return String(value);
  const entries = Object.entries(value).map(([name, member]) => `${name}: ${formatValue(member)}`);
  return `{${entries.join(', ')}}`;
}
