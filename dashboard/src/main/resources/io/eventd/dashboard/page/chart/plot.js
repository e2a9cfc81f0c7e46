// Draws a chart's axes and marks as SVG.
import {formatTick} from '../format/numbers.js';
import {html} from '../ui.js';
import {chooseTimeTicks, chooseValueTicks} from './axes.js';

/** @import {ChartSeries, ChartWindow} from './chart.js' */
/** @typedef {ReturnType<typeof createScale>} Scale */

const MARGIN = {top: 12, right: 4, bottom: 34};
const CHARACTER_WIDTH = 7;
const TIME_LABEL_WIDTH = 76;
const MIN_TICK_SPACING = 32;
const MAX_BAR_WIDTH = 40;
const MIN_MARKER_SPACING = 14;

/** @param {{series: ChartSeries[], windowCount: number, width: number, height: number}} dimensions */
export function createScale({series, windowCount, width, height}) {
  const numbers = series.flatMap(({values}) => values.filter(value => value !== undefined).map(Number));
  const bottom = height - MARGIN.bottom;
  const ticks = chooseValueTicks(numbers, Math.min(5, Math.floor(bottom / MIN_TICK_SPACING)));
  const [min, max] = [ticks[0], ticks[ticks.length - 1]];
  const left = 8 + CHARACTER_WIDTH * Math.max(...ticks.map(tick => formatTick(tick).length));
  const right = width - MARGIN.right;
  const bandWidth = (right - left) / windowCount;
  return {
    ticks,
    left,
    right,
    bottom,
    bandWidth,
    /** @param {number} index */
    toX: index => left + (index + 0.5) * bandWidth,
    /** @param {number} value */
    toY: value => bottom - ((value - min) / (max - min)) * (bottom - MARGIN.top),
    /** @param {number} x */
    toIndex: x => Math.max(0, Math.min(windowCount - 1, Math.floor((x - left) / bandWidth))),
  };
}

/** @param {{scale: Scale, windows: ChartWindow[], zone: string}} props */
export function Axes({scale: {ticks, left, right, bottom, toX, toY}, windows, zone}) {
  const timeTicks = chooseTimeTicks(windows, zone, Math.max(1, Math.floor((right - left) / TIME_LABEL_WIDTH)));
  /** @type {(x: number, text: string) => number} */
  const clampLabel = (x, text) => {
    const halfWidth = (text.length * CHARACTER_WIDTH) / 2;
    return Math.max(halfWidth, Math.min(right - halfWidth, x));
  };
  return html`
    <g class="value-axis">
      ${ticks.map(
        tick => html`
          <line class=${tick === 0 ? 'zero' : 'grid'} x1=${left} x2=${right} y1=${toY(tick)} y2=${toY(tick)} />
          <text x=${left - 6} y=${toY(tick) + 4}>${formatTick(tick)}</text>`,
      )}
    </g>
    <g class="time-axis">
      ${timeTicks.map(
        ({index, lines}) => html`
          <line class="zero" x1=${toX(index)} x2=${toX(index)} y1=${bottom} y2=${bottom + 4} />
          ${lines.map((line, row) => html`<text x=${clampLabel(toX(index), line)} y=${bottom + 16 + 14 * row}>${line}</text>`)}`,
      )}
    </g>`;
}

/**
 * Highlights the window at `index`.
 * @param {{scale: Scale, index: number, className: string}} props
 */
export const Band = ({scale: {toX, bandWidth, bottom}, index, className}) => html`
  <rect class="band ${className}" x=${toX(index) - bandWidth / 2} y=${MARGIN.top} width=${bandWidth}
    height=${bottom - MARGIN.top} />`;

/**
 * The bars of several series stand side by side. A bar is at least one pixel high, so that zero differs from a gap.
 * @param {{scale: Scale, series: ChartSeries, seriesIndex: number, seriesCount: number}} props
 */
export function Bars({scale: {toX, toY, bandWidth}, series: {values, colorIndex}, seriesIndex, seriesCount}) {
  const width = Math.min(MAX_BAR_WIDTH, (0.72 * bandWidth) / seriesCount);
  const outlines = values.map((value, index) => {
    if (value === undefined) return '';
    const height = (Math.sign(Number(value)) || 1) * Math.max(1, Math.abs(toY(0) - toY(Number(value))));
    return `M${toX(index) + (seriesIndex - seriesCount / 2) * width},${toY(0)}v${-height}h${width}v${height}z`;
  });
  return html`<path class="bars series-${colorIndex}" d=${outlines.join('')} />`;
}

/**
 * A missing value leaves a gap. A value between two gaps always has a marker, since it has no line.
 * @param {{scale: Scale, series: ChartSeries}} props
 */
export function Line({scale: {toX, toY, bandWidth}, series: {values, colorIndex}}) {
  let line = '';
  let markers = '';
  values.forEach((value, index) => {
    if (value === undefined) return;
    const point = `${toX(index)},${toY(Number(value))}`;
    const isFirst = values[index - 1] === undefined;
    line += `${isFirst ? 'M' : 'L'}${point}`;
    if (bandWidth >= MIN_MARKER_SPACING || (isFirst && values[index + 1] === undefined)) markers += `M${point}h0`;
  });
  return html`<g class="line series-${colorIndex}"><path d=${line} /><path class="markers" d=${markers} /></g>`;
}
