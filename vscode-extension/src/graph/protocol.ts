/** The answer to `abl/graph`, and the messages between the extension and the graph's webview. */

interface Position {
  line: number;
  character: number;
}

export interface SourceLocation {
  uri: string;
  range: { start: Position; end: Position };
}

export interface Agent {
  id: string;
  name: string;
  kind: "agent" | "supervisor" | "remote" | "external" | "unknown";
  location: SourceLocation | null;
}

export interface Grant {
  path: string;
  access: "read" | "readwrite" | "unknown";
  sensitive: boolean;
}

export interface Route {
  source: string;
  target: string;
  kind: "handoff" | "delegate";
  grants: Grant[];
  location: SourceLocation;
}

export interface AgentGraph {
  project: string;
  nodes: Agent[];
  edges: Route[];
}

export type ToWebview = { type: "graph"; graph: AgentGraph } | { type: "notice"; text: string };
export type FromWebview = { type: "ready" } | { type: "open"; location: SourceLocation };
