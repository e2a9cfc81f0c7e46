import {useResource} from '../api/use-resource.js';
import {DescriptionList} from '../components/description-list.js';
import {Notice, ResourceNotice, renderMessage} from '../components/notices.js';
import {formatCount, formatRate} from '../format/numbers.js';
import {formatTime} from '../format/times.js';
import {formatMetricLink} from '../route.js';
import {html} from '../ui.js';
import {GraphView} from './graph-view.js';

/** @import {Graph, GraphNode} from '../api/types.js' */
/** @import {Resource} from '../api/use-resource.js' */
/** @import {PageProps} from '../shell/app.js' */

/** @param {{node: GraphNode, graph: Graph, zone: string}} props */
function NodePanel({node: {id, kind, name, details, rate, lag, time, waitsFor, problem}, graph, zone}) {
  const inputs = graph.edges
    .filter(edge => edge.to === id)
    .map(({from, label}) => `${graph.nodes.find(node => node.id === from)?.name}${label ? ` (${label})` : ''}`);
  const entries = [
    ['from', id !== 'target:redis' && inputs.join(', ')],
    ['rate', rate !== null && formatRate(rate)],
    ['lag', lag !== null && formatCount(lag, kind === 'target' ? 'result' : 'record')],
    [['source', 'table'].includes(kind) ? 'stream time' : 'complete to', time !== null && formatTime(time, zone)],
  ];
  return html`
    <article class="panel node ${kind}">
      <div class="panel-head">
        <h3>${kind === 'metric' ? html`<a href=${formatMetricLink(name)}>${name}</a>` : name}</h3>
        <span class="label">${kind}</span>
      </div>
      ${details.map(detail => html`<p class="faint">${detail}</p>`)}
      <${DescriptionList} entries=${entries} />
      ${waitsFor && html`<${Notice}>${renderMessage(waitsFor)}<//>`}
      ${problem && html`<${Notice} tone="bad">${renderMessage(problem)}<//>`}
    </article>`;
}

/** @param {PageProps} props */
export function PipelinePage({definitions: {zone}}) {
  /** @type {Resource<Graph>} */
  const resource = useResource('api/pipeline');
  const graph = resource.data;
  return html`
    <div class="page-head">
      <div>
        <h2>Pipeline</h2>
        <p class="faint">How events flow from the sources to the targets, and what each step waits for</p>
      </div>
    </div>
    <${ResourceNotice} resource=${resource} />
    ${
      graph &&
      html`
        <${GraphView} graph=${graph}
          renderNode=${(/** @type {GraphNode} */ node) => html`<${NodePanel} node=${node} graph=${graph} zone=${zone} />`} />`
    }`;
}
