/** The extension in a browser, where the server always runs in WebAssembly. */

import * as vscode from "vscode";
// It gives the language client its timers and encoders.
import "vscode-languageclient/browser";
import { activateWith } from "./extension";
import { WasmClient } from "./wasm/client";
import { webThread } from "./wasm/web-thread";

export { deactivate } from "./extension";

export function activate(context: vscode.ExtensionContext): void {
  activateWith(context, async (log) => {
    log("Using the bundled WebAssembly runtime, in the browser");
    const thread = await webThread(vscode.Uri.joinPath(context.extensionUri, "dist", "wasm"));
    return (options) => new WasmClient(options, thread);
  });
}
