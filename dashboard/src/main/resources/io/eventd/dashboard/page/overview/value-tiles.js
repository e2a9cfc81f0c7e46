import {Chart, COLOR_COUNT} from '../chart/chart.js';
import {MetricValue} from '../components/value.js';
import {isTimeValue} from '../format/metrics.js';
import {formatWindow} from '../format/times.js';
import {formatMetricLink, openLink} from '../route.js';
import {html} from '../ui.js';

/** @import {Card, Metric} from '../api/types.js' */

const CHART_HEIGHT = 156;

/**
 * Shows each value of a metric without groups, with a chart if it has a history.
 * @param {{metric: Metric, card: Card}} props
 */
export function ValueTiles({metric, card: {rows, history}}) {
  const [{payload, windowStart, windowEnd}] = rows;
  const tiles = metric.values.map((definition, index) => {
    const {name, expression} = definition;
    const values = history.map(point => point.values[name]);
    const hasChart = !isTimeValue(definition) && values.length > 1 && values.some(value => value !== undefined);
    return html`
      <div class="tile" key=${name}>
        <h3 class="label" title=${expression}>${name}</h3>
        <div class="figure"><${MetricValue} value=${payload[name]} definition=${definition} zone=${metric.zone} /></div>
        ${
          hasChart &&
          html`
            <${Chart} label=${name} windows=${history} zone=${metric.zone} height=${CHART_HEIGHT}
              series=${[{label: name, colorIndex: index % COLOR_COUNT, values}]}
              onSelect=${(/** @type {number} */ window) => openLink(formatMetricLink(metric.name, {window, value: name}))} />`
        }
      </div>`;
  });
  const bounds = {start: Number(windowStart), end: Number(windowEnd)};
  return html`
    ${metric.shape === 'latest' && html`<p class="faint">${formatWindow(bounds, metric.zone)}</p>`}
    <div class="tiles">${tiles}</div>`;
}
