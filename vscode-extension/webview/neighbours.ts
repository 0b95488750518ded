import type { Graph, Vertex } from "../src/graph/protocol";

/** One agent, the routes that lead to and from it, and the agents at their other ends. */
export function around(graph: Graph, { id }: Vertex): Graph {
  const edges = graph.edges.filter(({ source, target }) => source === id || target === id);
  const kept = new Set([id, ...edges.flatMap(({ source, target }) => [source, target])]);
  return { ...graph, nodes: graph.nodes.filter((vertex) => kept.has(vertex.id)), edges };
}
