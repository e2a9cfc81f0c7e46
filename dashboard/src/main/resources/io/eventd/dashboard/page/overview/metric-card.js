import {formatMetricUrl} from '../api/client.js';
import {CsvLink} from '../components/controls.js';
import {GroupSearch} from '../components/group-search.js';
import {Badge, PeriodLabel, ResultNotices, WindowBadge, WindowNotices} from '../components/notices.js';
import {describeMetric, getRowNoun} from '../format/metrics.js';
import {formatCount} from '../format/numbers.js';
import {formatZone} from '../format/times.js';
import {formatMetricLink, openLink} from '../route.js';
import {MetricStateBadge} from '../shell/state.js';
import {html} from '../ui.js';
import {TopGroups} from './top-groups.js';
import {ValueTiles} from './value-tiles.js';

/** @import {Snapshot} from '../api/stream.js' */
/** @import {Card, Metric} from '../api/types.js' */

/** @param {Metric} metric */
const hasSingleRow = ({by, shape}) => by.length === 0 && shape !== 'sessions';

/** @param {{metric: Metric, card: Card}} props */
function CardFooter({metric, card: {rows, groups, window, history, earlierWindows, atLeast}}) {
  const {name} = metric;
  const total = formatCount(groups, getRowNoun(metric), atLeast);
  const rowCount = groups > rows.length ? `${rows.length} of ${total}` : total;
  const windowCount = history.length > 0 && earlierWindows > 0 && formatCount(earlierWindows, 'earlier window');
  return html`
    <div class="panel-foot">
      <span class="count">
        ${!hasSingleRow(metric) && html`<a href=${formatMetricLink(name)}>${rowCount}</a>`}
        ${windowCount && html`<a href=${formatMetricLink(name, {to: history[0].start})}>${windowCount}</a>`}
      </span>
      ${
        metric.by.length > 0 &&
        html`
          <${GroupSearch} metric=${metric} placeholder="Find a group"
            onSelect=${(/** @type {string} */ group) => openLink(formatMetricLink(name, {group}))}
            onSearch=${(/** @type {string} */ search) => openLink(formatMetricLink(name, {search}))} />`
      }
      <${CsvLink} url=${formatMetricUrl(name, 'table', {window: window?.start, format: 'csv'})} />
    </div>`;
}

/** @param {{metric: Metric, snapshot: Snapshot, pipelineZone: string}} props */
export function MetricCard({metric, snapshot, pipelineZone}) {
  const card = snapshot.cards.get(metric.name);
  const firstRow = card?.rows[0];
  const columnCount = metric.values.length + (['sessions', 'latest'].includes(metric.shape) ? 3 : 1);
  return html`
    <article class="panel card" data-metric=${metric.name} style=${{flexBasis: `max(24rem, ${7.5 * columnCount}rem)`}}>
      <div class="panel-head">
        <h2><a href=${formatMetricLink(metric.name)}>${metric.name}</a></h2>
        <div class="period">
          ${card && html`<${PeriodLabel} metric=${metric} results=${card} />`}
          ${metric.zone !== pipelineZone && html`<span>${formatZone(metric.zone)}</span>`}
          ${card?.window && firstRow && html`<${WindowBadge} closed=${firstRow.closed} />`}
          ${hasSingleRow(metric) && firstRow?.corrected && html`<${Badge} tone="warning">corrected<//>`}
          <${MetricStateBadge} snapshot=${snapshot} metricName=${metric.name} />
        </div>
        <p class="faint">${describeMetric(metric)}</p>
      </div>
      ${
        card &&
        html`
          <${ResultNotices} results=${card} />
          <${WindowNotices} metric=${metric} card=${card} now=${snapshot.now} />
          ${firstRow && html`<${hasSingleRow(metric) ? ValueTiles : TopGroups} metric=${metric} card=${card} />`}
          <${CardFooter} metric=${metric} card=${card} />`
      }
    </article>`;
}
