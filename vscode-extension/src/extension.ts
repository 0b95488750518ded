import * as vscode from "vscode";
import { findAblFile, isAbl } from "./documents";
import { registerExplanations } from "./explanations";
import { registerAgentGraph } from "./graph/command";
import { registerRoutePreview } from "./preview/command";
import { Server } from "./server/server";
import { TestingView } from "./testing/view";

let running: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const output = vscode.window.createOutputChannel("ABL", { log: true });
  const server = new Server(context.extensionUri, output);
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
      (change) => change.affectsConfiguration("abl.python") && server.restartIfWanted(),
    ),
  );
  void startWhereThereIsAbl(server);
}

/** Any YAML file activates the extension; that alone must not start Python or complain of its absence. */
async function startWhereThereIsAbl(server: Server): Promise<void> {
  if (vscode.workspace.textDocuments.some(isAbl) || (await findAblFile())) {
    await server.start();
  }
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}
