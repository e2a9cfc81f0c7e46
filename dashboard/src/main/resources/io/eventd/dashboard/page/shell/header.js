import {formatZone, toLocalTime} from '../format/times.js';
import {html} from '../ui.js';
import {ThemeButton} from './preferences.js';
import {SignOutButton} from './session.js';
import {StateIndicator} from './state.js';

/** @import {Snapshot} from '../api/stream.js' */
/** @import {Definitions} from '../api/types.js' */

const NAVIGATION = [
  ['', 'Overview'],
  ['pipeline', 'Pipeline'],
  ['dead-letters', 'Dead letters'],
];

/** @param {{now: number, zone: string}} props */
function ServerTime({now, zone}) {
  const {date, time} = toLocalTime(now, zone);
  return html`<time id="now" class="faint"><span>${date} ${time} </span>${formatZone(zone)}</time>`;
}

/**
 * @param {object} props
 * @param {Snapshot} props.snapshot
 * @param {Definitions} [props.definitions] undefined until the page may show data
 * @param {string} props.page
 * @param {boolean} props.isExact
 * @param {() => void} props.onToggleExact
 * @param {() => void} props.onSignOut
 */
export const Header = ({snapshot, definitions, page, isExact, onToggleExact, onSignOut}) => html`
  <header>
    <div class="brand">
      <img src="page/icon.svg" alt="" width="28" height="28" />
      <h1>${definitions?.pipeline ?? 'eventd'}</h1>
      <${StateIndicator} state=${snapshot.state} />
    </div>
    ${
      definitions &&
      html`
        <nav aria-label="Pages">
          ${NAVIGATION.map(
            ([name, label]) =>
              html`<a href="#/${name}" aria-current=${name === page ? 'page' : undefined}>${label}</a>`,
          )}
        </nav>
        <${ServerTime} now=${snapshot.now} zone=${definitions.zone} />`
    }
    <div class="settings">
      ${
        definitions &&
        html`
          <button type="button" id="exact" class="button" aria-pressed=${isExact} title="Show all digits"
            onClick=${onToggleExact}>Exact</button>
          <${SignOutButton} onSignOut=${onSignOut} />`
      }
      <${ThemeButton} />
    </div>
  </header>`;
