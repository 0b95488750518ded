/** "ABL: Preview Route": one panel, for the route of a code lens, of the graph or at the cursor. */

import * as vscode from "vscode";
import { isAbl } from "../documents";
import type { Server } from "../server/server";
import { PREVIEW_PAGE } from "./page";
import { PreviewPanel, type PreviewState } from "./panel";
import type { Preview, RouteAt } from "./protocol";

export function registerRoutePreview(server: Server, extension: vscode.Uri): vscode.Disposable {
  let panel: PreviewPanel | undefined;
  const setup = {
    server,
    extension,
    onClosed: () => {
      panel = undefined;
    },
  };

  async function show(at = cursor()): Promise<void> {
    const route = at && (await server.request<Preview | null>("abl/preview", at))?.route;
    if (!route) {
      void vscode.window.showInformationMessage("There is no route here. Put the cursor in a handoff or a delegation.");
    } else if (panel) {
      await panel.show(route);
    } else {
      panel = new PreviewPanel(setup, { route, values: [] });
    }
  }

  return vscode.Disposable.from(
    vscode.commands.registerCommand("abl.previewRoute", show),
    vscode.window.registerWebviewPanelSerializer(PREVIEW_PAGE.viewType, {
      deserializeWebviewPanel(restored, state: PreviewState | undefined) {
        // A hidden tab is restored only when it is shown, and by then there may be a newer preview.
        if (panel || !state) {
          restored.dispose();
        } else {
          panel = new PreviewPanel({ ...setup, restored }, state);
        }
        return Promise.resolve();
      },
    }),
  );
}

function cursor(): RouteAt | undefined {
  const editor = vscode.window.activeTextEditor;
  return editor && isAbl(editor.document)
    ? { uri: editor.document.uri.toString(), line: editor.selection.active.line }
    : undefined;
}
