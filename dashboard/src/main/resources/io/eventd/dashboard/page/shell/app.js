import {INITIAL_SNAPSHOT, subscribeToStream} from '../api/stream.js';
import {Notice} from '../components/notices.js';
import {ExactValuesContext} from '../components/value.js';
import {DeadLetterPage} from '../dead-letters/dead-letter-page.js';
import {DeadLettersPage} from '../dead-letters/dead-letters-page.js';
import {MetricPage} from '../metric/metric-page.js';
import {OverviewPage} from '../overview/overview-page.js';
import {PipelinePage} from '../pipeline/pipeline-page.js';
import {useRoute} from '../route.js';
import {html, useEffect, useState} from '../ui.js';
import {Header} from './header.js';
import {usePreference} from './preferences.js';
import {SignInForm} from './session.js';
import {StateBanner} from './state.js';

/** @import {Snapshot} from '../api/stream.js' */
/** @import {Definitions} from '../api/types.js' */
/** @import {Route} from '../route.js' */
/** @typedef {{snapshot: Snapshot, definitions: Definitions, route: Route}} PageProps */

/** @param {PageProps} props */
function Page(props) {
  const {page, id} = props.route;
  const metric = props.definitions.metrics.find(({name}) => name === id);
  if (page === '') return html`<${OverviewPage} ...${props} />`;
  if (page === 'pipeline') return html`<${PipelinePage} ...${props} />`;
  if (page === 'dead-letters') return html`<${id ? DeadLetterPage : DeadLettersPage} key=${id} ...${props} />`;
  if (page === 'metrics' && metric) return html`<${MetricPage} key=${id} metric=${metric} ...${props} />`;
  return html`
    <${Notice}>
      ${page === 'metrics' ? `This pipeline has no metric named ${id}.` : 'There is no such page.'}${' '}
      <a href="#/">Go to the overview.</a>
    <//>`;
}

export function App() {
  const route = useRoute();
  const [snapshot, setSnapshot] = useState(INITIAL_SNAPSHOT);
  const [sessionNumber, setSessionNumber] = useState(0);
  const [numberMode, setNumberMode] = usePreference('numbers');
  const {state, problem} = snapshot;
  const definitions = state === 'signed-out' ? undefined : snapshot.definitions;
  const isExact = numberMode === 'exact';
  const reconnectStream = () => setSessionNumber(sessionNumber + 1);

  useEffect(() => subscribeToStream(setSnapshot), [sessionNumber]);

  const title = [route.id || route.page, definitions?.pipeline ?? 'eventd'].filter(Boolean).join(' · ');
  useEffect(() => {
    document.title = title;
  }, [title]);

  return html`
    <${Header} snapshot=${snapshot} definitions=${definitions} page=${route.page} isExact=${isExact}
      onToggleExact=${() => setNumberMode(isExact ? 'rounded' : 'exact')} onSignOut=${reconnectStream} />
    <${StateBanner} snapshot=${snapshot} />
    <main tabindex="-1" data-state=${state}>
      <${ExactValuesContext.Provider} value=${isExact}>
        ${state === 'signed-out' && html`<${SignInForm} problem=${problem} onSignIn=${reconnectStream} />`}
        ${definitions && html`<${Page} snapshot=${snapshot} definitions=${definitions} route=${route} />`}
      <//>
    </main>`;
}
