// The client of the server-sent events.
import {fetchJson, UNREACHABLE_MESSAGE} from './client.js';
import {parseJson} from './json.js';

/** @import {ApiError} from './client.js' */
/** @import {Card, DeadLetterSummary, Definitions, State, StatusResponse} from './types.js' */

/**
 * @typedef {object} Snapshot
 * @property {State} state
 * @property {string | null} problem why the state is not live
 * @property {number} now the server's wall clock at the last update
 * @property {StatusResponse} [report] the last response that had the pipeline's status
 * @property {Definitions} [definitions]
 * @property {Map<string, Card>} cards by metric name
 * @property {DeadLetterSummary[]} deadLetters
 */

const READ_TIMEOUT_MILLIS = 6000;
const RETRY_DELAY_MILLIS = 1000;

/** @type {Snapshot} */
export const INITIAL_SNAPSHOT = {state: 'connecting', problem: null, now: 0, cards: new Map(), deadLetters: []};

/**
 * Reports a snapshot after each complete update and each failure. It reconnects explicitly, because EventSource stops
 * retrying after an error status and does not detect a stalled connection. It stops if the server rejects the token.
 * @param {(snapshot: Snapshot) => void} onSnapshot
 * @returns {() => void} unsubscribes
 */
export function subscribeToStream(onSnapshot) {
  let snapshot = INITIAL_SNAPSHOT;
  let isActive = true;
  let timerId = 0;
  /** @type {EventSource} */
  let eventSource;

  /** @param {Partial<Snapshot>} changes */
  function updateSnapshot(changes) {
    snapshot = {...snapshot, ...changes};
  }

  /** @param {Partial<Snapshot>} changes */
  function publishSnapshot(changes) {
    updateSnapshot(changes);
    if (isActive) onSnapshot(snapshot);
  }

  const handlers = {
    /** @param {Definitions} definitions */
    definitions: definitions => {
      const metrics = definitions.metrics.map(metric => ({...metric, zone: metric.zone ?? definitions.zone}));
      updateSnapshot({definitions: {...definitions, metrics}});
    },
    /** @param {Card} card */
    metric: card => updateSnapshot({cards: new Map(snapshot.cards).set(card.metric, card)}),
    /** @param {DeadLetterSummary[]} deadLetters */
    'dead-letters': deadLetters => updateSnapshot({deadLetters}),
    /** @param {StatusResponse} response the last event of an update */
    status: response =>
      publishSnapshot({
        state: response.state,
        problem: response.problem,
        now: response.at,
        report: response.status ? response : snapshot.report,
      }),
  };

  /** @type {(action: () => void, delayMillis: number) => void} */
  function resetTimer(action, delayMillis) {
    clearTimeout(timerId);
    if (isActive) timerId = setTimeout(action, delayMillis);
  }

  function openConnection() {
    eventSource = new EventSource('api/stream');
    eventSource.onerror = handleDisconnect;
    for (const [type, handleEvent] of Object.entries(handlers)) {
      eventSource.addEventListener(type, ({data}) => {
        resetTimer(handleDisconnect, READ_TIMEOUT_MILLIS);
        handleEvent(parseJson(data));
      });
    }
    resetTimer(handleDisconnect, READ_TIMEOUT_MILLIS);
  }

  async function handleDisconnect() {
    eventSource.close();
    clearTimeout(timerId);
    const state = snapshot.definitions ? 'stale' : 'starting';
    if (snapshot.definitions && snapshot.state !== state) publishSnapshot({state, problem: UNREACHABLE_MESSAGE});
    // EventSource does not expose the status code or the body of a failed request.
    try {
      await fetchJson('api/status');
      publishSnapshot({state, problem: 'The server responds, but its stream of updates does not.'});
    } catch (failure) {
      const {statusCode, message} = /** @type {ApiError} */ (failure);
      if (statusCode === 401) {
        const problem = snapshot.definitions ? 'The server no longer accepts the token of this browser.' : null;
        return publishSnapshot({state: 'signed-out', problem});
      }
      publishSnapshot({state, problem: message});
    }
    resetTimer(openConnection, RETRY_DELAY_MILLIS);
  }

  openConnection();
  return () => {
    isActive = false;
    clearTimeout(timerId);
    eventSource.close();
  };
}
