/** @import {Numeric} from './types.js' */

const MAX_EXACT_DIGITS = 15;

/** A number with more digits than a double holds. */
export class ExactNumber {
  /** @param {string} digits */
  constructor(digits) {
    this.digits = digits;
  }

  valueOf() {
    return Number(this.digits);
  }

  toString() {
    return this.digits;
  }
}

/** @type {(value: unknown) => value is Numeric} */
export const isNumeric = value => typeof value === 'number' || value instanceof ExactNumber;

/** @type {(key: string, value: unknown, context?: {source?: string}) => unknown} */
function reviveNumber(_key, value, {source = ''} = {}) {
  const losesDigits = typeof value === 'number' && source.length > MAX_EXACT_DIGITS && source !== String(value);
  return losesDigits ? new ExactNumber(source) : value;
}

/**
 * Parses JSON without rounding its numbers.
 * @param {string} text
 */
export const parseJson = text => JSON.parse(text, reviveNumber);
