/** What each vertex and edge has to say, and what can be done with it. */

import type { Action, Content, Detail, Edge, Vertex } from "../src/graph/protocol";
import type { SourceLocation } from "../src/panels/protocol";
import { describeEdge, describeGrant, describeVertex } from "./captions";
import type { Extension } from "./page";

export interface Command {
  label: string;
  /** The letter that runs it. */
  key: string;
  run: () => void;
}

export interface Offer {
  /** For screen readers. */
  description: string;
  title: string;
  /** In groups. */
  details: Detail[][];
  /** What a click or Enter does. */
  main?: Command;
  commands: Command[];
}

export class Offers {
  constructor(
    private readonly extension: Extension<Content, Action>,
    /** The agent whose flow is shown. */
    private readonly flowOwner?: string,
  ) {}

  ofVertex(vertex: Vertex): Offer {
    const { name, kind, location } = vertex;
    const main = location ? this.source(location) : undefined;
    const isAgent = !["start", "step", "end"].includes(kind) && (!this.flowOwner || kind !== "unknown");
    const neighbours = isAgent ? this.command("Neighbours", "N", { type: "agents", focus: name }) : undefined;
    const commands = [main, this.flow(vertex), neighbours].filter((command) => command !== undefined);
    return { description: describeVertex(vertex), title: name, details: [], main, commands };
  }

  ofEdge(edge: Edge, source: Vertex, target: Vertex): Offer {
    const { caption, grants, details, location } = edge;
    const route = {
      uri: location.uri,
      line: location.range.start.line,
      from: this.flowOwner ?? source.name,
      to: target.name,
    };
    const preview = details.length > 0 ? [this.command("Preview", "P", { type: "preview", route })] : [];
    const commands = [...preview, this.source(location)];
    const groups = [
      caption.map((text) => ({ label: "", text })),
      ...details,
      grants.map((grant) => ({ label: "grant", text: describeGrant(grant) })),
    ];
    return {
      description: describeEdge(edge, source.name, target.name),
      title: `${source.name} → ${target.name}`,
      details: groups.filter((group) => group.length > 0),
      main: commands[0],
      commands,
    };
  }

  flow({ name, hasFlow, location }: Vertex): Command | undefined {
    return hasFlow && location
      ? this.command("Flow", "F", { type: "flow", of: { uri: location.uri, agent: name } })
      : undefined;
  }

  private source(location: SourceLocation): Command {
    return { label: "Source", key: "S", run: this.extension.open.bind(undefined, location) };
  }

  private command(label: string, key: string, action: Action): Command {
    return { label, key, run: this.extension.act.bind(this.extension, action) };
  }
}
