// Arranges the pipeline's graph in layers, from the sources to the targets.

/** @import {Graph, GraphNode} from '../api/types.js' */
/** @typedef {{id: string, node?: GraphNode}} Vertex a vertex without a node routes edges through its layer */
/** @typedef {{from: string, to: string}} Segment */

/**
 * Returns the layer index of each node. All metrics share a layer, as do all targets.
 * @param {Graph} graph its nodes are in topological order
 */
function assignLayers({nodes, edges}) {
  /** @type {Map<string, number>} */
  const layerIndexes = new Map();
  for (const {id} of nodes.filter(({kind}) => kind !== 'metric' && kind !== 'target')) {
    const inputLayers = edges.filter(edge => edge.to === id).map(edge => layerIndexes.get(edge.from) ?? 0);
    layerIndexes.set(id, Math.max(-1, ...inputLayers) + 1);
  }
  const metricLayer = Math.max(-1, ...layerIndexes.values()) + 1;
  for (const {id, kind} of nodes.filter(node => !layerIndexes.has(node.id))) {
    layerIndexes.set(id, kind === 'metric' ? metricLayer : metricLayer + 1);
  }
  return layerIndexes;
}

/**
 * Sorts each layer by the mean position of its vertices' inputs, which reduces crossings.
 * @type {(layers: Vertex[][], segments: Segment[]) => void}
 */
function sortLayers(layers, segments) {
  for (let index = 1; index < layers.length; index++) {
    /** @param {Vertex} vertex */
    const computeMeanInput = ({id}) => {
      const positions = segments
        .filter(segment => segment.to === id)
        .map(segment => layers[index - 1].findIndex(input => input.id === segment.from));
      return positions.reduce((sum, position) => sum + position, 0) / Math.max(1, positions.length);
    };
    layers[index].sort((left, right) => computeMeanInput(left) - computeMeanInput(right));
  }
}

/**
 * Returns the layers, and the edges split into segments between adjacent layers.
 * @param {Graph} graph
 */
export function layOutGraph(graph) {
  const layerIndexes = assignLayers(graph);
  /** @type {Vertex[][]} */
  const layers = Array.from({length: Math.max(-1, ...layerIndexes.values()) + 1}, (_, index) =>
    graph.nodes.filter(node => layerIndexes.get(node.id) === index).map(node => ({id: node.id, node})),
  );
  /** @type {Segment[]} */
  const segments = [];
  for (const {from, to} of graph.edges) {
    let previousId = from;
    for (let index = (layerIndexes.get(from) ?? 0) + 1; index < (layerIndexes.get(to) ?? 0); index++) {
      const id = `${from}@${index}`;
      if (!layers[index].some(vertex => vertex.id === id)) {
        layers[index].push({id});
        segments.push({from: previousId, to: id});
      }
      previousId = id;
    }
    segments.push({from: previousId, to});
  }
  sortLayers(layers, segments);
  return {layers, segments};
}
