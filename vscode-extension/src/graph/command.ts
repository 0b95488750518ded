/** The commands that open the graph: one panel, showing the project of the ABL file last worked on. */

import * as vscode from "vscode";
import { isAbl } from "../documents";
import type { Server } from "../server/server";
import { GRAPH_PAGE } from "./page";
import { GraphPanel, type Subject } from "./panel";
import type { AgentAddress } from "./protocol";

export function registerAgentGraph(server: Server, extension: vscode.Uri): vscode.Disposable {
  let panel: GraphPanel | undefined;
  const setup = {
    server,
    extension,
    onClosed: () => {
      panel = undefined;
    },
  };

  function revealed(): GraphPanel {
    panel ??= new GraphPanel(setup);
    panel.reveal();
    return panel;
  }

  function showAgents(clicked: unknown): Promise<void> {
    const file = clicked instanceof vscode.Uri ? clicked : fileInView();
    const graph = revealed();
    if (file) {
      graph.follow(file);
    }
    return graph.showAgents();
  }

  function deserializeWebviewPanel(restored: vscode.WebviewPanel, subject: Subject | undefined): Promise<void> {
    // A hidden tab is restored only when it is shown, and by then the command may have opened another.
    if (panel) {
      restored.dispose();
    } else {
      panel = new GraphPanel({ ...setup, restored }, subject);
    }
    return Promise.resolve();
  }

  return vscode.Disposable.from(
    vscode.commands.registerCommand("abl.showAgentGraph", showAgents),
    vscode.commands.registerCommand("abl.showFlow", (flow: AgentAddress) => revealed().showFlow(flow)),
    vscode.window.registerWebviewPanelSerializer(GRAPH_PAGE.viewType, { deserializeWebviewPanel }),
    vscode.window.onDidChangeActiveTextEditor((editor) => {
      if (editor && isAbl(editor.document)) {
        panel?.follow(editor.document.uri);
      }
    }),
  );
}

function fileInView(): vscode.Uri | undefined {
  const editors = [vscode.window.activeTextEditor, ...vscode.window.visibleTextEditors];
  return editors.find((editor) => editor && isAbl(editor.document))?.document.uri;
}
