import {formatMetricUrl} from '../api/client.js';
import {isNumeric} from '../api/json.js';
import {useResource} from '../api/use-resource.js';
import {Chart} from '../chart/chart.js';
import {Button, CsvLink, Select} from '../components/controls.js';
import {AbsenceNotice, ResourceNotice} from '../components/notices.js';
import {isTimeValue} from '../format/metrics.js';
import {formatCount, formatExact} from '../format/numbers.js';
import {updateParameters} from '../route.js';
import {html} from '../ui.js';
import {HistoryTable} from './history-table.js';
import {RangeControls, selectRange, selectWindow} from './time-controls.js';

/** @import {Metric, Series} from '../api/types.js' */
/** @import {Resource} from '../api/use-resource.js' */
/** @import {View} from './view.js' */

const CHART_HEIGHT = 260;
const DEFAULT_WINDOW_COUNT = 120;
const MAX_WINDOW_COUNT = 1000;

/**
 * Returns the names of the values that a chart can show.
 * @type {(metric: Metric, history?: Series) => string[]}
 */
function listNumericValues(metric, history) {
  const results = history?.points.flatMap(point => point.results) ?? [];
  return metric.values
    .filter(value => !isTimeValue(value) && results.some(result => isNumeric(result?.payload[value.name])))
    .map(value => value.name);
}

/** @param {{metric: Metric, history: Series, valueName: string, selectedStart?: number}} props */
function HistoryChart({metric, history: {groups, points}, valueName, selectedStart}) {
  const windows = points.map(point => ({...point, corrected: point.results.some(result => result?.corrected)}));
  const series = groups.map(({label}, index) => ({
    label: metric.by.length > 0 ? label : valueName,
    colorIndex: index,
    values: points.map(({results}) => [results[index]?.payload[valueName]].find(isNumeric)),
  }));
  const bandKeys = [
    windows.some(window => window.start === selectedStart) && ['selected', 'selected'],
    windows.some(window => !window.closed) && ['info', 'open'],
    windows.some(window => window.corrected) && ['warning', 'corrected'],
    windows.some(window => window.absence === 'expired') && ['neutral', 'expired'],
  ].filter(key => key !== false);
  return html`
    <${Chart} label=${valueName} windows=${windows} series=${series} zone=${metric.zone} height=${CHART_HEIGHT}
      selectedStart=${selectedStart} onSelect=${selectWindow} />
    <ul class="legend">
      ${series.map(({label, colorIndex}) => html`<li><i class="dot series-${colorIndex}" /><bdi>${label}</bdi></li>`)}
      ${bandKeys.map(([tone, label]) => html`<li><i class="swatch ${tone}" />${label}</li>`)}
    </ul>`;
}

/**
 * Counts the windows outside the chart, and moves the range to them.
 * @param {{metric: Metric, view: View, history: Series}} props
 */
function HistoryFooter({metric, view, history: {groups, points, earlier, later}}) {
  const first = points[0];
  const last = points[points.length - 1];
  const slideMillis = points.length > 1 ? last.start - points[points.length - 2].start : last.end - last.start;
  const laterRange = {
    from: last.start + 1,
    to: last.start + 1 + Math.max(points.length, DEFAULT_WINDOW_COUNT) * slideMillis,
  };
  const csvUrl = formatMetricUrl(metric.name, 'series', {
    group: groups.map(group => group.dimensionValue),
    from: view.from ?? first.start,
    to: last.start + 1,
    format: 'csv',
  });
  return html`
    <div class="panel-foot">
      <span class="count">${formatCount(points.length, 'window')}</span>
      <span class="button-group" hidden=${earlier + later === 0}>
        <${Button} isDisabled=${earlier === 0} onClick=${() => selectRange({to: first.start})}>
          ‹ ${formatCount(earlier, 'earlier window')}
        <//>
        <${Button} isDisabled=${later === 0} onClick=${() => selectRange(laterRange)}>${formatExact(later)} later ›<//>
      </span>
      <${CsvLink} url=${csvUrl} />
    </div>`;
}

/**
 * Shows the selected groups, or else the first groups of the newest window, over a range of windows.
 * @param {{metric: Metric, view: View, rankedValue?: string, selectedStart?: number}} props
 */
export function HistoryPanel({metric, view, rankedValue, selectedStart}) {
  const {groups, from, to} = view;
  const limit = from ? MAX_WINDOW_COUNT : DEFAULT_WINDOW_COUNT;
  /** @type {Resource<Series>} */
  const resource = useResource(formatMetricUrl(metric.name, 'series', {group: groups, from, to, limit}));
  const history = resource.data;
  const valueNames = listNumericValues(metric, history);
  const valueName = [view.value, rankedValue].find(name => name && valueNames.includes(name)) ?? valueNames[0];
  const hasExplicitGroups = groups.length > 0 || metric.by.length === 0;

  return html`
    <section class="panel" id="history" aria-busy=${resource.isLoading}>
      <div class="panel-head">
        <div class="title">
          <h3>History</h3>
          ${!hasExplicitGroups && html`<span class="faint">of the leading groups</span>`}
        </div>
        <div class="toolbar">
          ${
            valueNames.length > 0 &&
            html`
              <${Select} label="Value" value=${valueName} options=${valueNames.map(name => [name, name])}
                onChange=${(/** @type {string} */ value) => updateParameters({value})} />`
          }
          <${RangeControls} view=${view} zone=${metric.zone} defaultLabel="Newest windows" />
        </div>
      </div>
      <${ResourceNotice} resource=${resource} />
      <${AbsenceNotice} absence=${history?.absence} />
      ${valueName && html`<${HistoryChart} metric=${metric} history=${history} valueName=${valueName} selectedStart=${selectedStart} />`}
      ${
        history?.points[0] &&
        html`
          <${HistoryFooter} metric=${metric} view=${view} history=${history} />
          ${(hasExplicitGroups || !valueName) && html`<${HistoryTable} metric=${metric} view=${view} history=${history} />`}`
      }
    </section>`;
}
