import {Pager} from '../components/controls.js';
import {ResultTable} from '../components/result-table.js';
import {ABSENCE_LABELS} from '../format/metrics.js';
import {updateParameters} from '../route.js';
import {html} from '../ui.js';

/** @import {Metric, Row, Series} from '../api/types.js' */
/** @import {View} from './view.js' */

const WINDOWS_PER_PAGE = 10;

/**
 * Lists all values of the charted groups, newest window first.
 * @param {{metric: Metric, view: View, history: Series}} props
 */
export function HistoryTable({metric, view: {historyOffset}, history: {groups, points}}) {
  const pageSize = Math.ceil(WINDOWS_PER_PAGE / Math.max(1, groups.length / 2));
  const rows = points
    .toReversed()
    .slice(historyOffset, historyOffset + pageSize)
    .flatMap(({start, end, closed, absence, results}) =>
      groups.map((group, index) => ({
        ...group,
        windowStart: start,
        windowEnd: end,
        closed,
        ...(results[index] ?? {payload: {}, placeholder: absence ? ABSENCE_LABELS[absence] : 'no result'}),
      })),
    );
  return html`
    <${ResultTable} metric=${metric} rows=${rows} showsWindows
      renderGroup=${groups.length > 1 && ((/** @type {Row} */ row) => html`<bdi>${row.label}</bdi>`)} />
    <div class="panel-foot" hidden=${historyOffset === 0 && points.length <= pageSize}>
      <${Pager} offset=${historyOffset} pageSize=${pageSize} total=${points.length} noun="window"
        onChange=${(/** @type {number} */ offset) => updateParameters({'history-offset': offset || null})} />
    </div>`;
}
