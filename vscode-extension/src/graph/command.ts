/** "ABL: Show Agent Graph": one panel, showing the project of the ABL file last worked on. */

import * as vscode from "vscode";
import { findAblFile, isAbl } from "../documents";
import type { Server } from "../server/server";
import { GraphPanel } from "./panel";

export function registerAgentGraph(server: Server, extension: vscode.Uri): vscode.Disposable {
  let panel: GraphPanel | undefined;

  async function show(clicked: unknown): Promise<void> {
    const file = clicked instanceof vscode.Uri ? clicked : (fileInView() ?? (await findAblFile()));
    panel ??= new GraphPanel(server, extension, () => {
      panel = undefined;
    });
    panel.follow(file);
    panel.reveal();
  }

  return vscode.Disposable.from(
    vscode.commands.registerCommand("abl.showAgentGraph", show),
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
