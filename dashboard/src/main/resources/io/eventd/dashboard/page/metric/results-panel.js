import {formatMetricUrl} from '../api/client.js';
import {useResource} from '../api/use-resource.js';
import {Button, CsvLink, Pager} from '../components/controls.js';
import {Notice, PeriodLabel, ResourceNotice, ResultNotices, WindowBadge, WindowNotices} from '../components/notices.js';
import {ResultTable} from '../components/result-table.js';
import {getRowNoun} from '../format/metrics.js';
import {formatCount} from '../format/numbers.js';
import {updateParameters} from '../route.js';
import {html, useEffect} from '../ui.js';
import {GroupCheckbox} from './group-selection.js';
import {RangeControls, WindowControls} from './time-controls.js';

/** @import {Card, Metric, Row, Table} from '../api/types.js' */
/** @import {Resource} from '../api/use-resource.js' */
/** @import {View} from './view.js' */

const PAGE_SIZE = 50;

/** @param {Table} table */
const createSorting = ({sort, order}) => ({
  sort,
  order,
  /** @param {string} sortKey */
  onSort: sortKey => {
    const reversedOrder = order === 'asc' ? 'desc' : 'asc';
    updateParameters({sort: sortKey, order: sortKey === sort ? reversedOrder : null, offset: null});
  },
});

/** @param {{metric: Metric, view: View, table?: Table}} props */
const ResultControls = ({metric, view, table}) => html`
  ${metric.shape === 'windows' && html`<${WindowControls} view=${view} table=${table} zone=${metric.zone} />`}
  ${metric.shape === 'sessions' && html`<${RangeControls} view=${view} zone=${metric.zone} defaultLabel="All sessions" />`}
  ${
    view.search !== null &&
    html`<${Button} onClick=${() => updateParameters({search: null, offset: null})}>Clear the search “${view.search}”<//>`
  }`;

/**
 * A sortable table of a metric's results in one window.
 * @param {object} props
 * @param {Metric} props.metric
 * @param {View} props.view
 * @param {Card} [props.card] it has the same window, unless `view` selects one
 * @param {number} props.now
 * @param {boolean} [props.isComparison] a comparison has only the selected groups
 * @param {(windowStart: number | undefined) => void} [props.onWindowChange]
 */
export function ResultsPanel({metric, view, card, now, isComparison = false, onWindowChange}) {
  const {window, from, to, sort, order, search, groups} = view;
  const offsetParameter = isComparison ? 'history-offset' : 'offset';
  const query = {
    ...(metric.shape === 'windows' && {window}),
    ...(metric.shape === 'sessions' && {from, to}),
    ...(isComparison ? {group: groups} : {search}),
    sort,
    order,
  };
  // Only sessions fill several pages of a comparison, and they have no other history.
  const offset = isComparison ? (metric.shape === 'sessions' ? view.historyOffset : 0) : view.offset;
  /** @type {Resource<Table>} */
  const resource = useResource(formatMetricUrl(metric.name, 'table', {...query, offset, limit: PAGE_SIZE}));
  const table = resource.data;
  const windowStart = table?.window?.start;
  useEffect(() => onWindowChange?.(windowStart), [onWindowChange, windowStart]);
  const noun = getRowNoun(metric);
  const missingCount = isComparison && table && !table.absence && noun === 'group' ? groups.length - table.total : 0;

  return html`
    <section class="panel" id=${isComparison ? 'comparison' : 'results'} aria-busy=${resource.isLoading}>
      <div class="panel-head">
        <div class="title">
          <h3>${isComparison ? 'Selected groups' : {group: 'Groups', session: 'Sessions', result: 'Result'}[noun]}</h3>
          <div class="period">
            ${table && html`<${PeriodLabel} metric=${metric} results=${table} />`}
            ${table?.window && html`<${WindowBadge} closed=${table.window.closed} />`}
          </div>
        </div>
        <div class="toolbar">
          ${
            isComparison
              ? html`<${Button} onClick=${() => updateParameters({group: null, 'history-offset': null})}>Clear the selection<//>`
              : html`<${ResultControls} metric=${metric} view=${view} table=${table} />`
          }
        </div>
      </div>
      <${ResourceNotice} resource=${resource} />
      ${
        table &&
        html`
          <${ResultNotices} results=${table} />
          ${card && window === null && html`<${WindowNotices} metric=${metric} card=${card} now=${now} />`}
          ${missingCount > 0 && !resource.isLoading && html`<${Notice}>There is no result here for ${formatCount(missingCount, 'selected group')}.<//>`}
          ${
            table.rows.length > 0 &&
            html`
              <${ResultTable} metric=${metric} rows=${table.rows} sorting=${createSorting(table)}
                renderGroup=${(/** @type {Row} */ row) => html`<${GroupCheckbox} metric=${metric} view=${view} group=${row} />`} />`
          }
          <div class="panel-foot">
            <${Pager} offset=${table.offset} pageSize=${PAGE_SIZE} total=${table.total} isLowerBound=${table.atLeast}
              noun=${search !== null && !isComparison ? `matching ${noun}` : noun}
              onChange=${(/** @type {number} */ next) => updateParameters({[offsetParameter]: next || null, window: windowStart})} />
            <${CsvLink} url=${formatMetricUrl(metric.name, 'table', {...query, window: windowStart, format: 'csv'})} />
          </div>`
      }
    </section>`;
}
