import {html} from '../ui.js';
import {HealthStats} from './health-stats.js';
import {LatestDeadLetters} from './latest-dead-letters.js';
import {MetricCard} from './metric-card.js';

/** @import {PageProps} from '../shell/app.js' */

/** @param {PageProps} props */
export const OverviewPage = ({snapshot, definitions: {metrics, zone}}) => html`
  <${HealthStats} snapshot=${snapshot} zone=${zone} />
  <div class="cards">
    ${metrics.map(metric => html`<${MetricCard} key=${metric.name} metric=${metric} snapshot=${snapshot} pipelineZone=${zone} />`)}
  </div>
  ${snapshot.deadLetters.length > 0 && html`<${LatestDeadLetters} deadLetters=${snapshot.deadLetters} zone=${zone} />`}`;
