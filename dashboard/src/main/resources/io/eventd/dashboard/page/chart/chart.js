import {Badge, WindowBadge} from '../components/notices.js';
import {useWidth} from '../components/use-width.js';
import {RoundedValue} from '../components/value.js';
import {ABSENCE_LABELS} from '../format/metrics.js';
import {chooseFractionDigits} from '../format/numbers.js';
import {formatWindow} from '../format/times.js';
import {html, useRef, useState} from '../ui.js';
import {Axes, Band, Bars, createScale, Line} from './plot.js';

/** @import {AbsenceReason, Bounds, Numeric} from '../api/types.js' */
/** @typedef {Bounds & {closed: boolean, corrected: boolean, absence?: AbsenceReason | null}} ChartWindow */
/** @typedef {{label: string, colorIndex: number, values: (Numeric | undefined)[]}} ChartSeries */

/** The number of series colors in theme.css. */
export const COLOR_COUNT = 8;

const MIN_LINE_WINDOWS = 4;

/** @param {{window: ChartWindow, index: number, series: ChartSeries[], zone: string}} props */
function Tooltip({window, index, series, zone}) {
  const fractionDigits = chooseFractionDigits(series.map(({values}) => values[index]));
  return html`
    <div class="tooltip-row">
      <strong>${formatWindow(window, zone)}</strong>
      ${window.absence ? html`<${Badge}>${ABSENCE_LABELS[window.absence]}<//>` : html`<${WindowBadge} closed=${window.closed} />`}
      ${window.corrected && html`<${Badge} tone="warning">corrected<//>`}
    </div>
    ${series.map(
      ({label, colorIndex, values}) => html`
        <div class="tooltip-row">
          <i class="dot series-${colorIndex}" /><bdi>${label}</bdi>
          <${RoundedValue} value=${values[index]} fractionDigits=${fractionDigits} />
        </div>`,
    )}`;
}

/**
 * Draws lines for several series over enough windows, and bars otherwise.
 * The pointer and the arrow keys move a cursor over the windows.
 * @param {object} props
 * @param {string} props.label
 * @param {ChartWindow[]} props.windows consecutive, oldest first; not empty
 * @param {ChartSeries[]} props.series each with one value for each window
 * @param {string} props.zone
 * @param {number} props.height in pixels
 * @param {number} [props.selectedStart]
 * @param {(windowStart: number) => void} props.onSelect
 */
export function Chart({label, windows, series, zone, height, selectedStart, onSelect}) {
  const containerRef = useRef(/** @type {HTMLElement | null} */ (null));
  const width = useWidth(containerRef);
  // A start, unlike an index, identifies the same window after an update.
  const [cursorStart, setCursorStart] = useState(/** @type {number | null} */ (null));
  const cursorIndex = windows.findIndex(window => window.start === cursorStart);
  const selectedIndex = windows.findIndex(window => window.start === selectedStart);
  const scale = createScale({series, windowCount: windows.length, width, height});

  /** @param {MouseEvent} event */
  const findWindowStart = event =>
    windows[scale.toIndex(event.clientX - (containerRef.current?.getBoundingClientRect().left ?? 0))].start;

  /** @param {KeyboardEvent} event */
  function handleKey(event) {
    const lastIndex = windows.length - 1;
    const nextIndex = {
      ArrowLeft: cursorIndex < 0 ? lastIndex : Math.max(0, cursorIndex - 1),
      ArrowRight: cursorIndex < 0 ? lastIndex : Math.min(lastIndex, cursorIndex + 1),
      Home: 0,
      End: lastIndex,
    }[event.key];
    if (event.altKey || event.metaKey) return;
    if (nextIndex !== undefined) setCursorStart(windows[nextIndex].start);
    else if (event.key === 'Enter' && cursorStart !== null) onSelect(cursorStart);
    else if (event.key === 'Escape') setCursorStart(null);
    else return;
    event.preventDefault();
  }

  const Mark = series.length > 1 && windows.length >= MIN_LINE_WINDOWS ? Line : Bars;
  const marks = series.map(
    (item, index) => html`<${Mark} scale=${scale} series=${item} seriesIndex=${index} seriesCount=${series.length} />`,
  );
  const bands = windows.map(({closed, corrected, absence}, index) => {
    const className = corrected ? 'warning' : absence === 'expired' ? 'neutral' : !closed && 'info';
    return className && html`<${Band} scale=${scale} index=${index} className=${className} />`;
  });

  return html`
    <div class="chart" ref=${containerRef} tabindex="0" role="application"
      aria-label="Chart of ${label}. The arrow keys read a window, and Enter opens it."
      onKeyDown=${handleKey} onBlur=${() => setCursorStart(null)} onMouseLeave=${() => setCursorStart(null)}
      onMouseMove=${(/** @type {MouseEvent} */ event) => setCursorStart(findWindowStart(event))}
      onClick=${(/** @type {MouseEvent} */ event) => onSelect(findWindowStart(event))}>
      <svg height=${height} aria-hidden="true">
        ${
          width > 0 &&
          html`
            <g>${bands}</g>
            ${cursorIndex >= 0 && html`<${Band} scale=${scale} index=${cursorIndex} className="cursor" />`}
            <${Axes} scale=${scale} windows=${windows} zone=${zone} />
            ${selectedIndex >= 0 && html`<${Band} scale=${scale} index=${selectedIndex} className="selected" />`}
            <g>${marks}</g>`
        }
      </svg>
      <div class="tooltip ${cursorIndex < windows.length / 2 ? 'right' : 'left'}" aria-live="polite">
        ${cursorIndex >= 0 && html`<${Tooltip} window=${windows[cursorIndex]} index=${cursorIndex} series=${series} zone=${zone} />`}
      </div>
    </div>`;
}
