// Badges and notices that say what the numbers beside them mean, or why there are none.
import {ABSENCE_LABELS} from '../format/metrics.js';
import {formatAge, formatTime, formatWindow, MINUTE_MILLIS} from '../format/times.js';
import {html} from '../ui.js';

/** @import {Absence, Card, Metric, Results} from '../api/types.js' */
/** @import {Resource} from '../api/use-resource.js' */
/** @typedef {'neutral' | 'good' | 'info' | 'warning' | 'bad'} Tone */

const TRAILING_WARNINGS = {
  live: null,
  stale: 'These values are not current: the pipeline is down or catching up.',
  incomplete: 'Results may be missing: the pipeline is starting, or Redis is being rebuilt.',
};

/**
 * Renders a message of the API, which puts the names of settings and commands in backticks.
 * @param {string} message
 */
export const renderMessage = message =>
  message.split(/`([^`]+)`/).map((part, index) => (index % 2 === 0 ? part : html`<code>${part}</code>`));

/** @param {{tone?: Tone, children: unknown}} props */
export const Badge = ({tone = 'neutral', children}) => html`<span class="badge ${tone}">${children}</span>`;

/** @param {{tone?: Tone, children: unknown}} props */
export const Notice = ({tone = 'neutral', children}) => html`<p class="notice ${tone}">${children}</p>`;

/** @param {{closed: boolean}} props */
export const WindowBadge = ({closed}) =>
  html`<${Badge} tone=${closed ? 'neutral' : 'info'}>${closed ? 'closed' : 'open'}<//>`;

/** @param {{absence?: Absence | null}} props */
export const AbsenceNotice = ({absence}) =>
  absence &&
  html`
    <${Notice} tone=${absence.reason === 'no-match' ? 'warning' : 'neutral'}>
      <strong>${ABSENCE_LABELS[absence.reason]}.</strong> ${renderMessage(absence.message)}
    <//>`;

/** @param {{results: Results}} props */
export function ResultNotices({results: {absence, warnings, state}}) {
  const messages = [(state && TRAILING_WARNINGS[state]) ?? [], warnings].flat();
  return html`
    <${AbsenceNotice} absence=${absence} />
    ${messages.map(message => html`<${Notice} tone="warning">${renderMessage(message)}<//>`)}`;
}

/**
 * Warns if the rows are not those of the newest window, or if that window is old because the input stopped or lags.
 * @param {{metric: Metric, card: Card, now: number}} props
 */
export function WindowNotices({metric, card: {window, empty}, now}) {
  const newest = empty ?? window;
  if (!newest || !window) return null;
  const slideMillis = metric.window.kind === 'Fixed' ? metric.window.slideMillis : newest.end - newest.start;
  const isOverdue = now - newest.end > slideMillis + MINUTE_MILLIS;
  return html`
    ${
      empty &&
      html`
        <${Notice}>
          <strong>Empty.</strong> The newest window, ${formatWindow(empty, metric.zone)}, has no results. These are
          ${' '}the last ones.
        <//>`
    }
    ${isOverdue && html`<${Notice} tone="warning">The newest window ended ${formatAge(now - newest.end)} ago.<//>`}`;
}

/** @param {{resource: Resource<unknown>}} props */
export function ResourceNotice({resource: {data, error, isLoading}}) {
  if (!error) return isLoading && !data && html`<${Notice}>Loading…<//>`;
  return html`<${Notice} tone="bad">${data ? 'This view is not current. ' : ''}${error.message}<//>`;
}

/**
 * Names the period that `results` cover.
 * @param {{metric: Metric, results: Results}} props
 */
export function PeriodLabel({metric: {shape, since, zone}, results: {window, asOf}}) {
  if (window) return html`<time>${formatWindow(window, zone)}</time>`;
  if (asOf != null) return html`<time>as of ${formatTime(asOf, zone)}</time>`;
  return shape === 'totals' && html`<time>since ${since === null ? 'the start' : formatTime(since, zone)}</time>`;
}
