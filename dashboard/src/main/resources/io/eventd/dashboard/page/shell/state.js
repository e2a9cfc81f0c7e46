// Shows the state of the pipeline.
import {Badge, renderMessage} from '../components/notices.js';
import {formatTime} from '../format/times.js';
import {html} from '../ui.js';

/** @import {Snapshot} from '../api/stream.js' */
/** @import {State} from '../api/types.js' */
/** @import {Tone} from '../components/notices.js' */

/** @type {Record<State, {label: string, tone: Tone}>} */
const STATES = {
  connecting: {label: 'Connecting', tone: 'neutral'},
  'signed-out': {label: 'Signed out', tone: 'neutral'},
  starting: {label: 'Starting', tone: 'neutral'},
  live: {label: 'Live', tone: 'good'},
  'catching-up': {label: 'Catching up', tone: 'warning'},
  rebuilding: {label: 'Rebuilding', tone: 'warning'},
  backfilling: {label: 'Backfilling', tone: 'info'},
  stale: {label: 'Stale', tone: 'bad'},
};

/** @param {{state: State}} props */
export const StateIndicator = ({state}) =>
  html`<span id="state" class="badge ${STATES[state].tone}" role="status">${STATES[state].label}</span>`;

/** @param {{snapshot: Snapshot}} props */
export function StateBanner({snapshot: {state, problem, report, definitions}}) {
  if (!problem || state === 'signed-out') return null;
  const committedAt = report?.status?.committedAt;
  const age =
    state === 'stale' && committedAt && definitions
      ? ` The last known checkpoint was at ${formatTime(committedAt, definitions.zone)}.`
      : '';
  const {tone, label} = STATES[state];
  return html`<p id="problem" class="notice ${tone}"><strong>${label}.</strong> ${renderMessage(problem)}${age}</p>`;
}

/**
 * Marks a metric whose numbers are not live.
 * @param {{snapshot: Snapshot, metricName: string}} props
 */
export function MetricStateBadge({snapshot: {state, report}, metricName}) {
  const isBackfilled = report?.status?.backfills.some(({metrics}) => metrics.includes(metricName));
  if (state === 'live' || (state === 'backfilling' && !isBackfilled)) return null;
  return html`<${Badge} tone=${STATES[state].tone}>${STATES[state].label.toLowerCase()}<//>`;
}
