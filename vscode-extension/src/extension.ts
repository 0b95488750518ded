/** What the desktop and the web have in common, which is all but the choice of a runtime. */

import * as vscode from "vscode";
import { findAblFile, folderUris, isAbl } from "./documents";
import { registerExplanations } from "./explanations";
import { registerAgentGraph } from "./graph/command";
import { registerRoutePreview } from "./preview/command";
import type { Runtime } from "./server/client";
import { Server } from "./server/server";
import { TestingView } from "./testing/view";
import { originsOf } from "./wasm/mounts";

const RUNTIME_SETTINGS = ["abl.runtime", "abl.python"];

let running: Server | undefined;

export function activateWith(context: vscode.ExtensionContext, runtime: Runtime): void {
  const output = vscode.window.createOutputChannel("ABL", { log: true });
  const server = new Server(runtime, output);
  running = server;

  context.subscriptions.push(
    output,
    server,
    registerExplanations(server),
    registerAgentGraph(server, context.extensionUri),
    registerRoutePreview(server, context.extensionUri),
    new TestingView(server, output),
    vscode.commands.registerCommand("abl.restartServer", () => server.restart()),
    vscode.commands.registerCommand("abl.showOutput", () => {
      output.show();
    }),
    vscode.workspace.onDidOpenTextDocument((document) => isAbl(document) && server.start()),
    vscode.workspace.onDidGrantWorkspaceTrust(() => server.restartIfWanted()),
    vscode.workspace.onDidChangeConfiguration(
      (change) => RUNTIME_SETTINGS.some((name) => change.affectsConfiguration(name)) && server.restartIfWanted(),
    ),
    restartWithOtherFileSystems(server),
  );
  void startWhereThereIsAbl(server);
}

/** Which runtime can serve the workspace, and which documents it is sent, depend on them. */
function restartWithOtherFileSystems(server: Server): vscode.Disposable {
  const origins = () => originsOf(folderUris()).join();
  let known = origins();
  return vscode.workspace.onDidChangeWorkspaceFolders(() => {
    if (known !== origins()) {
      known = origins();
      void server.restartIfWanted();
    }
  });
}

/** Any YAML file activates the extension; that alone must not start the server. */
async function startWhereThereIsAbl(server: Server): Promise<void> {
  if (vscode.workspace.textDocuments.some(isAbl) || (await findAblFile())) {
    await server.start();
  }
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}
