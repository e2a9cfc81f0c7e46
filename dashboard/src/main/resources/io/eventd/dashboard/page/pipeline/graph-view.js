import {useWidth} from '../components/use-width.js';
import {html, useLayoutEffect, useRef, useState} from '../ui.js';
import {layOutGraph} from './layout.js';

/** @import {Graph, GraphNode} from '../api/types.js' */
/** @import {Segment} from './layout.js' */

const MIN_LAYER_WIDTH = 230;
const MAX_ARC_WIDTH = 34;
const ARROWHEAD = 'm-6,-4l6,4l-6,4';

/**
 * Returns the SVG path of a segment: a curve between columns, or an arc to the left of a single column.
 * @type {(container: HTMLElement, segment: Segment, isVertical: boolean) => string}
 */
function traceSegment(container, {from, to}, isVertical) {
  const [source, target] = [from, to].map(
    id => /** @type {HTMLElement} */ (container.querySelector(`[data-vertex="${CSS.escape(id)}"]`)),
  );
  const [startY, endY] = [source, target].map(element => element.offsetTop + element.offsetHeight / 2);
  const endX = target.offsetLeft;
  if (isVertical) {
    const arcX = endX - Math.min(MAX_ARC_WIDTH, 14 + (endY - startY) / 20);
    return `M${endX},${startY + 12}C${arcX},${startY + 12} ${arcX},${endY - 12} ${endX},${endY - 12}${ARROWHEAD}`;
  }
  const startX = source.offsetLeft + source.offsetWidth;
  const middleX = (startX + endX) / 2;
  const ending = target.matches('.waypoint') ? `h${target.offsetWidth}` : ARROWHEAD;
  return `M${startX},${startY}C${middleX},${startY} ${middleX},${endY} ${endX - 6},${endY}h6${ending}`;
}

/**
 * The browser lays out the nodes, and the edges are then drawn between their measured positions.
 * @param {{graph: Graph, renderNode: (node: GraphNode) => unknown}} props
 */
export function GraphView({graph, renderNode}) {
  const containerRef = useRef(/** @type {HTMLElement | null} */ (null));
  const [edgePath, setEdgePath] = useState('');
  const {layers, segments} = layOutGraph(graph);
  const isVertical = useWidth(containerRef) < layers.length * MIN_LAYER_WIDTH;

  useLayoutEffect(() => {
    const container = /** @type {HTMLElement} */ (containerRef.current);
    const paths = (isVertical ? graph.edges : segments).map(segment => traceSegment(container, segment, isVertical));
    setEdgePath(paths.join(''));
  });

  return html`
    <div class="graph ${isVertical ? 'vertical' : ''}" ref=${containerRef}>
      <svg aria-hidden="true"><path d=${edgePath} /></svg>
      ${layers.map(
        vertices => html`
          <div class="layer">
            ${vertices.map(
              ({id, node}) =>
                html`<div key=${id} data-vertex=${id} class=${node ? '' : 'waypoint'}>${node && renderNode(node)}</div>`,
            )}
          </div>`,
      )}
    </div>`;
}
