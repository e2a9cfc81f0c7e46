import {isNumeric} from '../api/json.js';
import {isTimeValue} from '../format/metrics.js';
import {chooseFractionDigits} from '../format/numbers.js';
import {formatWindow} from '../format/times.js';
import {html} from '../ui.js';
import {DataTable} from './data-table.js';
import {Badge, WindowBadge} from './notices.js';
import {MetricValue} from './value.js';

/** @import {Metric, Row} from '../api/types.js' */
/** @import {Column, Sorting} from './data-table.js' */

/**
 * A row without a result has `placeholder` instead of a payload.
 * @typedef {Row & {placeholder?: string}} TableRow
 */

/** @param {TableRow} row */
const getRowKey = row => `${row.windowStart} ${row.dimensionValue}`;

/** @type {(metric: Metric, rows: TableRow[]) => Column<TableRow>[]} */
function createValueColumns({values, zone}, rows) {
  return values.map(definition => {
    const cells = rows.map(row => row.payload[definition.name]);
    const isText = isTimeValue(definition) || cells.some(value => value != null && !isNumeric(value));
    const fractionDigits = chooseFractionDigits(cells);
    return {
      label: definition.name,
      className: isText ? 'text' : 'number',
      sortKey: `value:${definition.name}`,
      renderCell: row => html`
        <${MetricValue} value=${row.payload[definition.name]} definition=${definition} zone=${zone}
          fractionDigits=${fractionDigits} />`,
    };
  });
}

/** @type {(row: TableRow, showsWindows: boolean) => unknown} */
function renderMark(row, showsWindows) {
  if (row.placeholder) return html`<${Badge}>${row.placeholder}<//>`;
  if (row.corrected) return html`<${Badge} tone="warning">corrected<//>`;
  return showsWindows && !row.closed && html`<${WindowBadge} closed=${false} />`;
}

/**
 * @param {object} props
 * @param {Metric} props.metric
 * @param {TableRow[]} props.rows
 * @param {((row: TableRow) => unknown) | false} props.renderGroup false omits the column
 * @param {boolean} [props.showsWindows] by default, true if the groups of `metric` do not share their windows
 * @param {Sorting} [props.sorting]
 */
export function ResultTable({metric, rows, renderGroup, showsWindows, sorting}) {
  const isSession = metric.shape === 'sessions';
  const hasWindowColumn = showsWindows ?? (isSession || metric.shape === 'latest');
  /** @type {(Column<TableRow> | false)[]} */
  const columns = [
    renderGroup !== false &&
      metric.by.length > 0 && {
        label: metric.by.join(' · '),
        className: 'group',
        sortKey: 'group',
        renderCell: renderGroup,
      },
    hasWindowColumn && {
      label: isSession ? 'session' : 'window',
      className: 'window',
      sortKey: isSession ? 'start' : undefined,
      renderCell: row => formatWindow({start: Number(row.windowStart), end: Number(row.windowEnd)}, metric.zone),
    },
    metric.top !== null && {label: 'rank', className: 'number', renderCell: row => row.rank},
    ...createValueColumns(metric, rows),
    rows.some(row => renderMark(row, hasWindowColumn)) && {
      label: 'state',
      className: 'mark',
      renderCell: row => renderMark(row, hasWindowColumn),
    },
  ];
  return html`
    <${DataTable} label=${metric.name} columns=${columns.filter(Boolean)} rows=${rows} sorting=${sorting}
      getKey=${hasWindowColumn ? getRowKey : (/** @type {TableRow} */ row) => row.dimensionValue} />`;
}
