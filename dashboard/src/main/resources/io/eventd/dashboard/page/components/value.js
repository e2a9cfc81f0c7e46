import {isNumeric} from '../api/json.js';
import {isTimeValue} from '../format/metrics.js';
import {formatRounded, formatValue} from '../format/numbers.js';
import {formatTime} from '../format/times.js';
import {createContext, html, useContext} from '../ui.js';

/** @import {Value, ValueDefinition} from '../api/types.js' */

/** Whether numbers are shown with all their digits. */
export const ExactValuesContext = createContext(false);

/**
 * A number is rounded, and has its exact value as its title.
 * @param {{value: Value | undefined, fractionDigits?: number}} props
 */
export function RoundedValue({value, fractionDigits}) {
  const isExact = useContext(ExactValuesContext);
  const exact = formatValue(value);
  if (!isNumeric(value)) return html`<bdi>${exact}</bdi>`;
  return html`<data value=${String(value)} title=${exact}>${isExact ? exact : formatRounded(value, fractionDigits)}</data>`;
}

/** @param {{value: Value | undefined, definition: ValueDefinition, zone: string, fractionDigits?: number}} props */
export function MetricValue({value, definition, zone, fractionDigits}) {
  if (typeof value === 'number' && isTimeValue(definition)) {
    return html`<data value=${value} title=${value}>${formatTime(value, zone)}</data>`;
  }
  if (Array.isArray(value)) {
    return html`<ul class="chips">${value.map(item => html`<li class="chip"><${RoundedValue} value=${item} /></li>`)}</ul>`;
  }
  return html`<${RoundedValue} value=${value} fractionDigits=${fractionDigits} />`;
}
