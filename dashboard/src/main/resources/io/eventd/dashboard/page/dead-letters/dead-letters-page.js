import {formatUrl} from '../api/client.js';
import {useResource} from '../api/use-resource.js';
import {Pager, Select} from '../components/controls.js';
import {Notice, ResourceNotice, renderMessage} from '../components/notices.js';
import {formatCount, formatExact} from '../format/numbers.js';
import {updateParameters} from '../route.js';
import {html} from '../ui.js';
import {DeadLetterList} from './dead-letter-list.js';

/** @import {DeadLetterList as ListResponse} from '../api/types.js' */
/** @import {Resource} from '../api/use-resource.js' */
/** @import {PageProps} from '../shell/app.js' */

const PAGE_SIZE = 25;

/** @param {{label: string, name: string, value: string | null, counts?: Record<string, number>}} props */
function Filter({label, name, value, counts}) {
  const entries = Object.entries({...(value && {[value]: 0}), ...counts});
  const options = [['', 'All'], ...entries.map(([key, count]) => [key, `${key} (${formatExact(count)})`])];
  return html`
    <${Select} label=${label} value=${value ?? ''} options=${options}
      onChange=${(/** @type {string} */ key) => updateParameters({[name]: key || null, offset: null, before: null})} />`;
}

/** @param {PageProps} props */
export function DeadLettersPage({snapshot, definitions: {zone}, route: {parameters}}) {
  const [reason, metric, offset, before] = ['reason', 'metric', 'offset', 'before'].map(name => parameters.get(name));
  /** @type {Resource<ListResponse>} */
  const resource = useResource(formatUrl('api/dead-letters/list', {reason, metric, offset, before, limit: PAGE_SIZE}));
  const list = resource.data;
  const usesStream = !list && resource.error?.statusCode === 503 && snapshot.deadLetters.length > 0;

  /**
   * Later pages keep `before`, so that new dead letters do not shift them.
   * @param {number} nextOffset
   */
  const openPage = nextOffset =>
    updateParameters({offset: nextOffset || null, before: nextOffset ? list?.before : null});

  return html`
    <div class="page-head">
      <div>
        <h2>Dead letters</h2>
        <p class="faint">The events that at least one metric rejected, newest first</p>
      </div>
      <div class="toolbar">
        <${Filter} label="Reason" name="reason" value=${reason} counts=${list?.reasons} />
        <${Filter} label="Metric" name="metric" value=${metric} counts=${list?.metrics} />
      </div>
    </div>
    <section class="panel" id="dead-letters" aria-busy=${resource.isLoading}>
      <${ResourceNotice} resource=${resource} />
      ${
        usesStream &&
        html`
          <${Notice}>Redis has only the latest ${formatCount(snapshot.deadLetters.length, 'dead letter')}, unfiltered.<//>
          <${DeadLetterList} deadLetters=${snapshot.deadLetters} zone=${zone} />`
      }
      ${
        list &&
        html`
          ${list.uncounted > 0 && html`<${Notice} tone="info">About ${formatExact(list.uncounted)} older ones are still being counted.<//>`}
          ${list.warning && html`<${Notice} tone="warning">${renderMessage(list.warning)}<//>`}
          ${list.total === 0 && html`<${Notice}>${reason || metric ? 'No dead letter matches the filters.' : 'There are no dead letters.'}<//>`}
          <${DeadLetterList} deadLetters=${list.deadLetters} zone=${zone} />
          <div class="panel-foot" hidden=${list.total === 0}>
            <${Pager} offset=${list.offset} pageSize=${PAGE_SIZE} total=${list.total} noun="dead letter" onChange=${openPage} />
          </div>`
      }
    </section>`;
}
