import {useResource} from '../api/use-resource.js';
import {renderMessage} from '../components/notices.js';
import {formatCount, formatExact, formatRate} from '../format/numbers.js';
import {formatAge, formatTime} from '../format/times.js';
import {html} from '../ui.js';

/** @import {Snapshot} from '../api/stream.js' */
/** @import {Graph, PipelineStatus} from '../api/types.js' */
/** @import {Resource} from '../api/use-resource.js' */

/** @type {['counted' | 'filtered' | 'duplicates' | 'skipped' | 'deadLetters', (count: number) => unknown][]} */
const OUTCOMES = [
  ['counted', count => `${formatExact(count)} counted`],
  ['filtered', count => `${formatExact(count)} filtered`],
  ['duplicates', count => formatCount(count, 'duplicate')],
  ['skipped', count => `${formatExact(count)} skipped`],
  ['deadLetters', count => html`<a href="#/dead-letters">${formatCount(count, 'dead letter')}</a>`],
];

/** @param {{label: string, figure?: unknown, children: unknown}} props */
const Stat = ({label, figure, children}) => html`
  <div class="panel stat">
    <h2 class="label">${label}</h2>
    ${figure && html`<div class="figure">${figure}</div>`}
    ${children}
  </div>`;

/** @param {{counts: PipelineStatus['counts'], showsRate: boolean}} props */
function EventStat({counts, showsRate}) {
  /** @type {Resource<Graph>} */
  const {data: graph} = useResource(showsRate ? 'api/pipeline' : null);
  const rates = (graph?.nodes ?? []).flatMap(({kind, rate}) =>
    ['source', 'table'].includes(kind) ? (rate ?? []) : [],
  );
  const rate = rates.length > 0 && formatRate(rates.reduce((sum, sourceRate) => sum + sourceRate));
  const total = OUTCOMES.reduce((sum, [name]) => sum + counts[name], 0);
  const outcomes = OUTCOMES.filter(([name]) => counts[name] > 0);
  return html`
    <${Stat} label="Events" figure=${html`${formatExact(total)} <small class="faint">${rate}</small>`}>
      <div class="outcome-bar">
        ${outcomes.map(([name]) => html`<i class=${name} style=${{flexGrow: String(counts[name])}} />`)}
      </div>
      <ul class="legend">
        ${outcomes.map(([name, describe]) => html`<li key=${name}><i class="dot ${name}" />${describe(counts[name])}</li>`)}
        ${counts.rejectedRows ? html`<li><a href="#/dead-letters">${formatCount(counts.rejectedRows, 'rejected row')}</a></li>` : null}
      </ul>
    <//>`;
}

/** @param {{snapshot: Snapshot, zone: string}} props */
export function HealthStats({snapshot: {report, now, state}, zone}) {
  if (!report?.status) return null;
  const {committedAt, partitions, redis, counts, warnings} = report.status;
  const inputLag = partitions.reduce((sum, {unread}) => sum + unread, 0);
  // The server's clock stops when it is unreachable, so an age would stay small.
  const checkpoint =
    committedAt && (state === 'stale' ? formatTime(committedAt, zone) : `${formatAge(now - committedAt)} ago`);
  return html`
    <section class="health" aria-label="Health">
      <${Stat} label="Last checkpoint" figure=${checkpoint ?? '–'}>
        <p class="faint">
          ${redis.closedThrough === null ? 'no window is known to be complete' : html`closed through <time>${formatTime(Math.min(redis.closedThrough, now), zone)}</time>`}
        </p>
      <//>
      <${Stat} label="Lag" figure=${formatCount(inputLag, 'event')}>
        <p class="faint">${redis.lag !== null && `${formatCount(redis.lag, 'result')} not yet in Redis`}</p>
      <//>
      <${EventStat} counts=${counts} showsRate=${state !== 'stale'} />
      <${Stat} label="Watermark">
        <p>${renderMessage(report.waitsFor ?? '')}</p>
        ${warnings.map(warning => html`<p class="problem">${warning}</p>`)}
      <//>
    </section>`;
}
