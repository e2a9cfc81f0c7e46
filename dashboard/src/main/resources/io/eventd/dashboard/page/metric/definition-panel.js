import {DescriptionList} from '../components/description-list.js';
import {describeRanking, describeWindow} from '../format/metrics.js';
import {formatDuration, formatTime} from '../format/times.js';
import {html} from '../ui.js';

/** @import {Metric} from '../api/types.js' */

/** @param {string | null | undefined} text */
const renderCode = text => text && html`<code>${text}</code>`;

/** @param {string} iso an ISO 8601 duration in hours, minutes and seconds, as Java writes it */
function parseDuration(iso) {
  const [, hours = 0, minutes = 0, seconds = 0] = iso.match(/^PT(?:(\d+)H)?(?:(\d+)M)?(?:([\d.]+)S)?$/) ?? [];
  return Math.round(1000 * (3600 * Number(hours) + 60 * Number(minutes) + Number(seconds)));
}

/** @param {{metric: Metric}} props */
export function DefinitionPanel({metric}) {
  const {from, where, by, window, values, having, top, live, latenessMillis, ttl, keep, since, zone} = metric;
  const hasWindows = !['Total', 'Trailing'].includes(window.kind);
  const entries = [
    ['from', renderCode(from?.join(', '))],
    ['where', renderCode(where)],
    ['by', renderCode(by.join(', '))],
    ['window', describeWindow(window)],
    [
      'values',
      values.map(({name, expression}) => html`<div><code><strong>${name}</strong>: ${expression}</code></div>`),
    ],
    ['having', renderCode(having)],
    ['top', top && `${describeRanking(top)}, by ${top.by}`],
    ['emit', hasWindows && (live ? 'live' : 'when a window closes')],
    ['lateness', hasWindows && formatDuration(latenessMillis)],
    ['ttl', hasWindows && (ttl ? formatDuration(parseDuration(ttl)) : 'never')],
    ['keep', hasWindows && keep.join(', ').toLowerCase()],
    ['since', since !== null && formatTime(since, zone)],
  ];
  return html`<section class="panel" id="definition"><h3>Definition</h3><${DescriptionList} entries=${entries} /></section>`;
}
