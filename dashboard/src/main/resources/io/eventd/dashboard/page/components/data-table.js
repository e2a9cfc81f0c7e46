import {html, useLayoutEffect, useRef, useState} from '../ui.js';
import {usePreservedFocus} from './use-preserved-focus.js';
import {useWidth} from './use-width.js';

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} label
 * @property {string} className
 * @property {string} [sortKey]
 * @property {(row: Row) => unknown} renderCell
 */

/** @typedef {{sort: string, order: 'asc' | 'desc', onSort: (sortKey: string) => void}} Sorting */

/** @param {{column: Column<never>, sorting?: Sorting}} props */
function ColumnHeader({column: {label, className, sortKey}, sorting}) {
  if (!sorting || !sortKey) return html`<th scope="col" class=${className}>${label}</th>`;
  const direction = sorting.order === 'asc' ? 'ascending' : 'descending';
  return html`
    <th scope="col" class=${className} aria-sort=${sorting.sort === sortKey ? direction : 'none'}>
      <button type="button" onClick=${() => sorting.onSort(sortKey)}>${label}</button>
    </th>`;
}

/**
 * A table that shows each row as a block of labelled cells if its columns do not fit side by side.
 * @template Row
 * @param {{label: string, columns: Column<Row>[], rows: Row[], getKey: (row: Row) => string, sorting?: Sorting}} props
 */
export function DataTable({label, columns, rows, getKey, sorting}) {
  const containerRef = useRef(/** @type {HTMLElement | null} */ (null));
  const width = useWidth(containerRef);
  const [requiredWidth, setRequiredWidth] = useState(0);
  const isStacked = width < requiredWidth;
  usePreservedFocus(containerRef);

  useLayoutEffect(() => {
    const {scrollWidth, clientWidth} = /** @type {HTMLElement} */ (containerRef.current);
    if (!isStacked && scrollWidth > clientWidth) setRequiredWidth(scrollWidth);
  });

  return html`
    <div class="data-table" ref=${containerRef} tabindex="-1">
      <table class=${isStacked ? 'stacked' : ''} aria-label=${label}>
        <thead>
          <tr>${columns.map(column => html`<${ColumnHeader} column=${column} sorting=${sorting} />`)}</tr>
        </thead>
        <tbody>
          ${rows.map(
            row => html`
              <tr key=${getKey(row)}>
                ${columns.map(
                  column =>
                    html`<td class=${column.className} data-label=${column.label}>${column.renderCell(row)}</td>`,
                )}
              </tr>`,
          )}
        </tbody>
      </table>
    </div>`;
}
