/** The answers to `abl/graph` and `abl/flow`, and the messages between the extension and the graph's page. */

import type { SourceLocation } from "../panels/protocol";

export interface Vertex {
  id: string;
  name: string;
  kind: "agent" | "supervisor" | "remote" | "external" | "unknown" | "start" | "step" | "end";
  location: SourceLocation | null;
  hasFlow: boolean;
  /** What a step does. */
  note: string;
}

export interface Grant {
  path: string;
  access: "read" | "readwrite" | "unknown";
  sensitive: boolean;
}

export interface Detail {
  label: string;
  text: string;
}

export interface Edge {
  source: string;
  target: string;
  kind: "handoff" | "delegate" | "jump" | "implied";
  grants: Grant[];
  location: SourceLocation;
  /** In a flow: when it is taken, and whether control comes back. */
  caption: string[];
  returns: boolean;
  /** For each route that it may take. */
  details: Detail[][];
}

export interface Graph {
  project: string;
  nodes: Vertex[];
  edges: Edge[];
  /** Why it may be incomplete. */
  warnings: string[];
}

/** Why an agent's flow cannot be drawn. */
export interface NoFlow {
  problem: string;
}

/** An agent, and a file of its project: at best its own. */
export interface AgentAddress {
  uri: string;
  agent: string;
}

export interface AgentsContent {
  type: "agents";
  graph: Graph;
  /** The name of the agent that is shown with its neighbours only. */
  focus?: string;
  /** The file that the author is working on. */
  file?: string;
}

export interface FlowContent {
  type: "flow";
  agent: string;
  graph: Graph | NoFlow;
}

export type Content = AgentsContent | FlowContent;

export type Action =
  | { type: "agents"; focus?: string }
  | { type: "flow"; of: AgentAddress }
  | { type: "preview"; route: { uri: string; line: number; from: string; to: string } };
