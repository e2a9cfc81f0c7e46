import {describeMetric} from '../format/metrics.js';
import {formatZone} from '../format/times.js';
import {MetricStateBadge} from '../shell/state.js';
import {html, useState} from '../ui.js';
import {DefinitionPanel} from './definition-panel.js';
import {GroupSelection} from './group-selection.js';
import {HistoryPanel} from './history-panel.js';
import {ResultsPanel} from './results-panel.js';
import {parseView} from './view.js';

/** @import {Metric} from '../api/types.js' */
/** @import {PageProps} from '../shell/app.js' */

/** @param {PageProps & {metric: Metric}} props */
export function MetricPage({metric, snapshot, route}) {
  const view = parseView(route.parameters, snapshot.now);
  const card = snapshot.cards.get(metric.name);
  // The address can name any time within the window, so only the table's response has its start.
  const [windowStart, setWindowStart] = useState(/** @type {number | undefined} */ (undefined));
  const selectedStart = view.window === null ? undefined : windowStart;
  return html`
    <div class="page-head">
      <div>
        <h2>${metric.name} <${MetricStateBadge} snapshot=${snapshot} metricName=${metric.name} /></h2>
        <p class="faint">${describeMetric(metric)} · times in ${formatZone(metric.zone)}</p>
      </div>
      ${metric.by.length > 0 && html`<${GroupSelection} metric=${metric} view=${view} />`}
    </div>
    ${view.groups.length > 0 && html`<${ResultsPanel} metric=${metric} view=${view} card=${card} now=${snapshot.now} isComparison />`}
    ${metric.shape === 'windows' && html`<${HistoryPanel} metric=${metric} view=${view} rankedValue=${card?.by} selectedStart=${selectedStart} />`}
    <${ResultsPanel} metric=${metric} view=${view} card=${card} now=${snapshot.now} onWindowChange=${setWindowStart} />
    <${DefinitionPanel} metric=${metric} />`;
}
