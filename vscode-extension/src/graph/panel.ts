/** Keeps the graph's webview in step with the server, and opens the sources clicked in it. */

import * as vscode from "vscode";
import type { Server } from "../server/server";
import { graphPage } from "./page";
import type { AgentGraph, FromWebview, SourceLocation, ToWebview } from "./protocol";

const DEBOUNCE_MS = 200;

export class GraphPanel {
  private readonly panel: vscode.WebviewPanel;
  private file: vscode.Uri | undefined;
  private timer: NodeJS.Timeout | undefined;
  private latestRequest = 0;

  constructor(
    private readonly server: Server,
    extension: vscode.Uri,
    onClosed: () => void,
  ) {
    const assets = vscode.Uri.joinPath(extension, "dist", "webview");
    this.panel = vscode.window.createWebviewPanel("abl.agentGraph", "Agent Graph", vscode.ViewColumn.Beside, {
      enableScripts: true,
      localResourceRoots: [assets],
      retainContextWhenHidden: true,
    });
    this.panel.webview.html = graphPage(this.panel.webview, assets);

    const listeners = vscode.Disposable.from(
      server.onProjectChanged(() => {
        this.refreshSoon();
      }),
      this.panel.onDidChangeViewState(() => {
        this.refreshSoon();
      }),
      this.panel.webview.onDidReceiveMessage((message: FromWebview) =>
        message.type === "open" ? this.open(message.location) : this.refresh(),
      ),
    );
    this.panel.onDidDispose(() => {
      clearTimeout(this.timer);
      this.latestRequest++;
      listeners.dispose();
      onClosed();
    });
  }

  reveal(): void {
    this.panel.reveal();
  }

  follow(file: vscode.Uri | undefined): void {
    this.file = file;
    this.refreshSoon();
  }

  private refreshSoon(): void {
    clearTimeout(this.timer);
    if (this.panel.visible) {
      this.timer = setTimeout(() => void this.refresh(), DEBOUNCE_MS);
    }
  }

  private async refresh(): Promise<void> {
    const request = ++this.latestRequest;
    const message = await this.currentContent();
    if (request === this.latestRequest) {
      await this.panel.webview.postMessage(message);
    }
  }

  private async currentContent(): Promise<ToWebview> {
    try {
      const graph =
        this.file && (await this.server.request<AgentGraph | null>("abl/graph", { uri: this.file.toString() }));
      return graph?.nodes.length
        ? { type: "graph", graph }
        : { type: "notice", text: "No agents to show. Open a file that declares an AGENT or a SUPERVISOR." };
    } catch (error) {
      return { type: "notice", text: error instanceof Error ? error.message : String(error) };
    }
  }

  private async open({ uri, range: { start, end } }: SourceLocation): Promise<void> {
    await vscode.window.showTextDocument(vscode.Uri.parse(uri), {
      selection: new vscode.Range(start.line, start.character, end.line, end.character),
      viewColumn: this.sourceColumn(),
    });
  }

  /** Any column but the graph's own, where the source would cover it. */
  private sourceColumn(): vscode.ViewColumn {
    const other = vscode.window.tabGroups.all.find((group) => group.viewColumn !== this.panel.viewColumn);
    return other?.viewColumn ?? vscode.ViewColumn.Beside;
  }
}
