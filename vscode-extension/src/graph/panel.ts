/** What the graph's panel shows: a project's agents, one of them with its neighbours, or a flow. */

import * as vscode from "vscode";
import { findAblFile } from "../documents";
import { LivePanel, type PanelSetup } from "../panels/panel";
import type { Notice } from "../panels/protocol";
import { GRAPH_PAGE } from "./page";
import type { Action, AgentAddress, Content, Graph, NoFlow } from "./protocol";

const NO_AGENTS = "No agents to show. Open a file that declares an AGENT or a SUPERVISOR.";

/** It outlasts a reload of the window. */
export interface Subject {
  file?: string;
  /** The files of the last drawing, which stand for the project once `file` is gone. */
  standIns?: string[];
  focus?: string;
  flow?: AgentAddress;
}

export class GraphPanel extends LivePanel<Content, Action> {
  constructor(
    setup: PanelSetup,
    private subject: Subject = {},
  ) {
    super(GRAPH_PAGE, setup);
    this.change({});
  }

  follow(file: vscode.Uri): void {
    if (file.toString() !== this.subject.file) {
      this.change({ file: file.toString() });
      this.refreshSoon();
    }
  }

  showAgents(focus?: string): Promise<void> {
    this.change({ focus, flow: undefined });
    return this.refresh();
  }

  showFlow(flow: AgentAddress): Promise<void> {
    this.change({ flow, file: flow.uri });
    return this.refresh();
  }

  protected override async act(action: Action): Promise<void> {
    switch (action.type) {
      case "agents":
        return this.showAgents(action.focus);
      case "flow":
        return this.showFlow(action.of);
      case "preview":
        return vscode.commands.executeCommand("abl.previewRoute", action.route);
    }
  }

  protected async content(): Promise<Content | Notice> {
    const { file, flow, focus } = this.subject;
    if (flow) {
      const graph = await this.ask<Graph | NoFlow>("abl/flow", flow.uri, { agent: flow.agent });
      return { type: "flow", agent: flow.agent, graph: graph ?? { problem: "Its project is no longer there." } };
    }
    const graph = await this.ask<Graph>("abl/graph", file);
    if (!graph?.nodes.length) {
      return { type: "notice", text: graph?.warnings[0] ?? NO_AGENTS };
    }
    return { type: "agents", graph, focus, file };
  }

  /** Asks about the first of the project's files that the server still knows. */
  private async ask<Answer extends Graph | NoFlow>(method: string, file?: string, params = {}): Promise<Answer | null> {
    const askAbout = async (uri?: string) =>
      uri ? this.server.request<Answer | null>(method, { ...params, uri }) : null;
    for (const uri of [file, ...(this.subject.standIns ?? [])]) {
      const answer = await askAbout(uri);
      if (answer) {
        this.noteFilesOf(answer);
        return answer;
      }
    }
    return askAbout((await findAblFile())?.toString());
  }

  private noteFilesOf(answer: Graph | NoFlow): void {
    if ("nodes" in answer && !this.subject.flow) {
      this.change({ standIns: [...new Set(answer.nodes.flatMap(({ location }) => location?.uri ?? []))] });
    }
  }

  private change(change: Subject): void {
    this.subject = { ...this.subject, ...change };
    this.remember(this.subject);
  }
}
