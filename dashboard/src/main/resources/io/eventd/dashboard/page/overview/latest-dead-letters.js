import {formatUrl} from '../api/client.js';
import {useResource} from '../api/use-resource.js';
import {DeadLetterList, formatPosition} from '../dead-letters/dead-letter-list.js';
import {html} from '../ui.js';

/** @import {DeadLetterSummary, DeadLetterList as ListResponse} from '../api/types.js' */
/** @import {Resource} from '../api/use-resource.js' */

const MAX_DEAD_LETTERS = 3;
const LIST_URL = formatUrl('api/dead-letters/list', {limit: MAX_DEAD_LETTERS});

/** Each request reads Kafka, and the server answers one at a time for all viewers. */
const LIST_INTERVAL_MILLIS = 10_000;

/**
 * One record can have several dead letters, so its position does not identify one.
 * @param {DeadLetterSummary} deadLetter
 */
const formatIdentity = deadLetter =>
  JSON.stringify([formatPosition(deadLetter), deadLetter.detail, deadLetter.metrics, deadLetter.excerpt]);

/**
 * Shows the first of the stream's dead letters, which need no Kafka. Only the list tells which are resolved.
 * @param {{deadLetters: DeadLetterSummary[], zone: string}} props
 */
export function LatestDeadLetters({deadLetters, zone}) {
  /** @type {Resource<ListResponse>} */
  const {data: list} = useResource(LIST_URL, {intervalMillis: LIST_INTERVAL_MILLIS});
  const resolvedIdentities = new Set(list?.deadLetters.filter(({resolved}) => resolved).map(formatIdentity));
  const markedDeadLetters = deadLetters
    .slice(0, MAX_DEAD_LETTERS)
    .map(deadLetter => ({...deadLetter, resolved: resolvedIdentities.has(formatIdentity(deadLetter))}));
  return html`
    <section class="panel" id="dead-letters">
      <div class="panel-head"><h2>Latest dead letters</h2><a href="#/dead-letters">All dead letters</a></div>
      <${DeadLetterList} deadLetters=${markedDeadLetters} zone=${zone} />
    </section>`;
}
