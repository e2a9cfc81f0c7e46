import {Badge} from '../components/notices.js';
import {formatTime} from '../format/times.js';
import {html} from '../ui.js';

/** @import {DeadLetterSummary} from '../api/types.js' */

/** @param {Pick<DeadLetterSummary, 'topic' | 'partition' | 'offset'>} position */
export const formatPosition = ({topic, partition, offset}) => `${topic}, partition ${partition}, offset ${offset}`;

/** @param {{deadLetter: Pick<DeadLetterSummary, 'reason' | 'resolved'>}} props */
export const ReasonBadges = ({deadLetter: {reason, resolved}}) =>
  resolved
    ? html`<${Badge}>${reason}<//> <${Badge} tone="good">resolved<//>`
    : html`<${Badge} tone="bad">${reason}<//>`;

/** @param {{deadLetter: DeadLetterSummary, zone: string}} props */
function DeadLetterItem({deadLetter, zone}) {
  const {id, detail, metrics, timestamp, excerpt} = deadLetter;
  const facts = [
    timestamp >= 0 && formatTime(timestamp, zone),
    formatPosition(deadLetter),
    metrics.length > 0 && `rejected by ${metrics.join(', ')}`,
  ];
  return html`
    <li>
      <p><${ReasonBadges} deadLetter=${deadLetter} /> ${id ? html`<a href="#/dead-letters/${id}">${detail}</a>` : detail}</p>
      <p class="faint">${facts.filter(Boolean).join(' · ')}</p>
      <pre>${excerpt}</pre>
    </li>`;
}

/** @param {{deadLetters: DeadLetterSummary[], zone: string}} props */
export const DeadLetterList = ({deadLetters, zone}) => html`
  <ul class="dead-letters">
    ${deadLetters.map(deadLetter => html`<${DeadLetterItem} key=${deadLetter.id} deadLetter=${deadLetter} zone=${zone} />`)}
  </ul>`;
