/** The language client traces only at the log level Trace; this lets `abl.trace.server` alone switch it on. */

import * as vscode from "vscode";

export function traceChannel(output: vscode.LogOutputChannel): vscode.LogOutputChannel {
  const level = () =>
    vscode.workspace.getConfiguration("abl").get("trace.server") === "off"
      ? vscode.LogLevel.Off
      : vscode.LogLevel.Trace;
  return {
    ...output,
    get logLevel() {
      return level();
    },
    onDidChangeLogLevel: (listener) =>
      vscode.workspace.onDidChangeConfiguration((change) => {
        if (change.affectsConfiguration("abl.trace.server")) {
          listener(level());
        }
      }),
    trace: (message) => {
      output.info(message);
    },
  };
}
