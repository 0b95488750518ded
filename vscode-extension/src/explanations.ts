/** Shows the explanation of a diagnostic's code, offline, in the Markdown preview. */

import * as vscode from "vscode";
import type { Server } from "./server/server";

const SCHEME = "abl-rule";
const EXPLAIN_COMMAND = "abl.explainRule";
export const RULES_URL = `${SCHEME}:/`;

/** The server's link would show Markdown source in place of the user's file; a command can preview it beside. */
export function linkToExplanation({ code }: vscode.Diagnostic): void {
  if (typeof code === "object" && code.target.scheme === SCHEME) {
    code.target = vscode.Uri.from({ scheme: "command", path: EXPLAIN_COMMAND, query: JSON.stringify([code.value]) });
  }
}

export function registerExplanations(server: Server): vscode.Disposable {
  return vscode.Disposable.from(
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
      provideTextDocumentContent: async ({ path }) => {
        const code = path.replace(/^\/|\.md$/g, "");
        return (await server.request<string | null>("abl/explain", { code })) ?? "This code has no explanation.";
      },
    }),
    vscode.commands.registerCommand(EXPLAIN_COMMAND, (code: string) =>
      showBesideSource(vscode.Uri.from({ scheme: SCHEME, path: `/${code}.md` })),
    ),
  );
}

async function showBesideSource(page: vscode.Uri): Promise<void> {
  // While the last explanation is the active editor, the next takes its place instead of a new column.
  const viewColumn = vscode.window.activeTextEditor ? vscode.ViewColumn.Beside : vscode.ViewColumn.Active;
  await vscode.commands.executeCommand("vscode.openWith", page, "vscode.markdown.preview.editor", {
    viewColumn,
    preview: true,
  });
}
