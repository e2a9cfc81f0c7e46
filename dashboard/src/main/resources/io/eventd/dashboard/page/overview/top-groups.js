import {Chart} from '../chart/chart.js';
import {ResultTable} from '../components/result-table.js';
import {isTimeValue} from '../format/metrics.js';
import {formatMetricLink, openLink} from '../route.js';
import {html, useRef} from '../ui.js';

/** @import {Card, Metric, Row} from '../api/types.js' */

const MAX_SERIES = 5;
const CHART_HEIGHT = 180;

/**
 * Returns a color index for each of `groups`. A group keeps its color while it remains among them.
 * @param {string[]} groups
 */
function useStableColors(groups) {
  const colorsRef = useRef(/** @type {Map<string, number>} */ (new Map()));
  const colors = new Map([...colorsRef.current].filter(([group]) => groups.includes(group)));
  const freeColors = [...Array(MAX_SERIES).keys()].filter(color => ![...colors.values()].includes(color));
  for (const [index, group] of groups.filter(candidate => !colors.has(candidate)).entries()) {
    colors.set(group, freeColors[index]);
  }
  colorsRef.current = colors;
  return colors;
}

/**
 * Shows the first rows of a metric with groups, and a chart of the first groups.
 * @param {{metric: Metric, card: Card}} props
 */
export function TopGroups({metric, card: {rows, history, by}}) {
  const isQuantity = !metric.values.some(definition => definition.name === by && isTimeValue(definition));
  const hasChart = isQuantity && history.length > 1 && history.some(({values}) => Object.keys(values).length > 0);
  const chartedRows = hasChart ? rows.slice(0, MAX_SERIES) : [];
  const colors = useStableColors(chartedRows.map(row => row.dimensionValue));
  const series = chartedRows.map(({dimensionValue, label}) => ({
    label,
    colorIndex: colors.get(dimensionValue),
    values: history.map(({values}) => (Object.hasOwn(values, dimensionValue) ? values[dimensionValue] : undefined)),
  }));
  const maxValue = Math.max(...rows.map(row => Number(row.payload[by])).filter(Number.isFinite));
  const hasBars = isQuantity && metric.shape !== 'sessions' && maxValue > 0;

  /** @param {Row} row */
  const renderGroup = ({dimensionValue, label, payload}) => html`
    <a class="group-link series-${colors.get(dimensionValue) ?? 'none'}"
      href=${formatMetricLink(metric.name, {group: dimensionValue})}>
      ${hasBars && html`<i class="bar" style=${{width: `${Math.max(0, (100 * Number(payload[by])) / maxValue || 0)}%`}} />`}
      ${hasChart && html`<i class="dot" />`}
      <bdi>${label}</bdi>
    </a>`;

  return html`
    <div class="card-body">
      ${
        hasChart &&
        html`
          <div>
            <h3 class="label">${by}</h3>
            <${Chart} label=${by} windows=${history} series=${series} zone=${metric.zone} height=${CHART_HEIGHT}
              onSelect=${(/** @type {number} */ start) => openLink(formatMetricLink(metric.name, {window: start}))} />
          </div>`
      }
      <${ResultTable} metric=${metric} rows=${rows} renderGroup=${renderGroup} />
    </div>`;
}
