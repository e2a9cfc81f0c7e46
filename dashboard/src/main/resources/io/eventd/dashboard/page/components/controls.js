import {formatCount, formatExact} from '../format/numbers.js';
import {html} from '../ui.js';

/**
 * Uses aria-disabled, because a button with the disabled attribute loses the focus.
 * @param {{onClick: () => void, isDisabled?: boolean, label?: string, children: unknown}} props
 */
export const Button = ({onClick, isDisabled = false, label, children}) => html`
  <button type="button" class="button" aria-disabled=${isDisabled} aria-label=${label} title=${label}
    onClick=${() => isDisabled || onClick()}>${children}</button>`;

/** @param {{label: string, value: string, options: [string, string][], onChange: (value: string) => void}} props */
export const Select = ({label, value, options, onChange}) => html`
  <label class="field">
    ${label}
    <select value=${value} onChange=${(/** @type {{target: HTMLSelectElement}} */ event) => onChange(event.target.value)}>
      ${options.map(([key, text]) => html`<option key=${key} value=${key}>${text}</option>`)}
    </select>
  </label>`;

/** @param {{url: string}} props */
export const CsvLink = ({url}) => html`<a class="csv" href=${url} download title="Download all rows as CSV">CSV</a>`;

/**
 * @param {object} props
 * @param {number} props.offset
 * @param {number} props.pageSize
 * @param {number} props.total
 * @param {boolean} [props.isLowerBound] whether there may be more than `total`
 * @param {string} props.noun
 * @param {(offset: number) => void} props.onChange
 */
export function Pager({offset, pageSize, total, isLowerBound, noun, onChange}) {
  const totalText = formatCount(total, noun, isLowerBound);
  if (offset === 0 && total <= pageSize) return html`<span class="count">${totalText}</span>`;
  const end = Math.min(total, offset + pageSize);
  const lastOffset = Math.max(0, Math.ceil(total / pageSize) - 1) * pageSize;
  const range = offset < end ? `${formatExact(offset + 1)}–${formatExact(end)}` : 'None';
  return html`
    <span class="count">${range} of ${totalText}</span>
    <span class="button-group">
      <${Button} label="First page" isDisabled=${offset === 0} onClick=${() => onChange(0)}>«<//>
      <${Button} label="Previous page" isDisabled=${offset === 0}
        onClick=${() => onChange(Math.max(0, Math.min(lastOffset, offset - pageSize)))}>‹<//>
      <${Button} label="Next page" isDisabled=${end === total && !isLowerBound} onClick=${() => onChange(end)}>›<//>
      <${Button} label="Last page" isDisabled=${end === total} onClick=${() => onChange(lastOffset)}>»<//>
    </span>`;
}
