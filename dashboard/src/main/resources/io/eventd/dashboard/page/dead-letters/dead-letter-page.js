import {useResource} from '../api/use-resource.js';
import {DescriptionList} from '../components/description-list.js';
import {ResourceNotice} from '../components/notices.js';
import {formatValue} from '../format/numbers.js';
import {formatTime} from '../format/times.js';
import {html} from '../ui.js';
import {formatPosition, ReasonBadges} from './dead-letter-list.js';

/** @import {DeadLetter, Value} from '../api/types.js' */
/** @import {Resource} from '../api/use-resource.js' */
/** @import {PageProps} from '../shell/app.js' */

/** @param {Value | undefined} value */
const renderBlock = value => value != null && html`<pre>${formatValue(value)}</pre>`;

/** @type {(deadLetter: DeadLetter, zone: string) => [string, unknown][]} */
function listEntries(deadLetter, zone) {
  const {detail, metrics, stream, eventIndex, timestamp, truncated, resolved} = deadLetter;
  return [
    ['reason', html`<${ReasonBadges} deadLetter=${deadLetter} /> ${detail}`],
    ['rejected by', metrics.join(', ')],
    ['resolved', resolved && 'A backfill has since counted the event in each metric that skipped it.'],
    ['stream', stream],
    ['position', `${formatPosition(deadLetter)}${eventIndex ? `, event ${eventIndex}` : ''}`],
    ['timestamp', timestamp >= 0 && formatTime(timestamp, zone)],
    ['key', renderBlock(deadLetter.key)],
    ['key (Base64)', renderBlock(deadLetter.keyBase64)],
    ['headers', renderBlock(deadLetter.headers)],
    ['headers (Base64)', renderBlock(deadLetter.headersBase64)],
    ['decoded', renderBlock(deadLetter.decoded)],
    ['value', renderBlock(deadLetter.value)],
    ['value (Base64)', renderBlock(deadLetter.valueBase64)],
    ['truncated', truncated && 'The value exceeds the size limit of a dead letter, so this is only its beginning.'],
  ];
}

/**
 * Shows one dead letter with its whole event.
 * @param {PageProps} props
 */
export function DeadLetterPage({definitions: {zone}, route: {id}}) {
  /** @type {Resource<DeadLetter>} */
  const resource = useResource(`api/dead-letters/${encodeURIComponent(id)}`, {isConstant: true});
  return html`
    <div class="page-head"><h2>Dead letter ${id}</h2></div>
    <section class="panel" id="dead-letter">
      <${ResourceNotice} resource=${resource} />
      ${resource.data && html`<${DescriptionList} entries=${listEntries(resource.data, zone)} />`}
    </section>`;
}
