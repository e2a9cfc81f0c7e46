import {Button, Select} from '../components/controls.js';
import {formatLocalIso} from '../format/times.js';
import {updateParameters} from '../route.js';
import {html, useLayoutEffect, useRef} from '../ui.js';
import {RELATIVE_RANGES} from './view.js';

/** @import {Table} from '../api/types.js' */
/** @import {View} from './view.js' */

const CUSTOM_RANGE = 'custom';

/**
 * An input for a local time in `zone`. It is uncontrolled, so that an update of the page keeps a partial entry.
 * @param {object} props
 * @param {string} props.label
 * @param {string | null} props.value epoch milliseconds or a local ISO 8601 time
 * @param {string} props.zone
 * @param {(localTime: string | null) => void} props.onChange
 */
function TimeInput({label, value, zone, onChange}) {
  const inputRef = useRef(/** @type {HTMLInputElement | null} */ (null));
  const localTime = value && /^-?\d{1,15}$/.test(value) ? formatLocalIso(Number(value), zone) : (value ?? '');

  useLayoutEffect(() => {
    const input = /** @type {HTMLInputElement} */ (inputRef.current);
    if (input.value !== localTime) input.value = localTime;
  }, [localTime]);

  function submitTime() {
    const input = /** @type {HTMLInputElement} */ (inputRef.current);
    // While the year is typed, the input passes through years below `min`.
    if (input.validity.valid) onChange(input.value || null);
  }

  return html`
    <label class="field">
      ${label}
      <input type="datetime-local" step="1" min="1970-01-01T00:00" max="9999-01-01T00:00" ref=${inputRef}
        onChange=${submitTime} />
    </label>`;
}

/** @param {{range?: string | null, from?: string | number | null, to?: string | number | null}} range */
export const selectRange = ({range = null, from = null, to = null}) =>
  updateParameters({range, from, to, offset: null, 'history-offset': null});

/** @param {string | number | null} window null follows the newest window */
export const selectWindow = window => updateParameters({window, offset: null});

/** @param {{view: View, zone: string, defaultLabel: string}} props */
export function RangeControls({view: {range, from, to}, zone, defaultLabel}) {
  const selected = range ?? (from || to ? CUSTOM_RANGE : '');
  const options = [['', defaultLabel], ...[...RELATIVE_RANGES].map(([key, {label}]) => [key, label])];
  if (selected === CUSTOM_RANGE) options.push([CUSTOM_RANGE, 'Custom']);
  return html`
    <${Select} label="Range" value=${selected} options=${options}
      onChange=${(/** @type {string} */ key) => selectRange({range: key || null})} />
    <${TimeInput} label="From" value=${from} zone=${zone}
      onChange=${(/** @type {string | null} */ time) => selectRange({from: time, to})} />
    <${TimeInput} label="To" value=${to} zone=${zone}
      onChange=${(/** @type {string | null} */ time) => selectRange({from, to: time})} />`;
}

/** @param {{view: View, table?: Table, zone: string}} props */
export function WindowControls({view, table, zone}) {
  const {previous = null, next = null} = table ?? {};
  return html`
    <${TimeInput} label="Window at" value=${view.window} zone=${zone} onChange=${selectWindow} />
    <span class="button-group">
      <${Button} label="Previous window" isDisabled=${previous === null} onClick=${() => selectWindow(previous)}>‹<//>
      <${Button} label="Next window" isDisabled=${next === null} onClick=${() => selectWindow(next)}>›<//>
      <${Button} isDisabled=${view.window === null} onClick=${() => selectWindow(null)}>Newest<//>
    </span>`;
}
