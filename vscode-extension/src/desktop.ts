/** The extension in Node, on a desktop or a remote machine: the server runs on Python, or else in WebAssembly. */

import { realpath } from "node:fs/promises";
import * as vscode from "vscode";
import { LanguageClient } from "vscode-languageclient/node";
import { virtualSchemes } from "./documents";
import { activateWith } from "./extension";
import { findPython } from "./python/find";
import { serverArguments, spareBytecodeFolder } from "./python/isolation";
import { RememberedPython } from "./python/memory";
import { OLDEST_VERSION } from "./python/probe";
import { currentSurroundings } from "./python/surroundings";
import type { MakeClient, Runtime } from "./server/client";
import { WasmClient } from "./wasm/client";
import { nodeThread } from "./wasm/node-thread";

export { deactivate } from "./extension";

export function activate(context: vscode.ExtensionContext): void {
  activateWith(context, desktopRuntime(context));
}

function desktopRuntime(context: vscode.ExtensionContext): Runtime {
  const remembered = new RememberedPython(context.workspaceState);
  return async (log) => {
    const choice = vscode.workspace.getConfiguration("abl").get("runtime");
    // Python sees only the disk.
    if (choice === "python" || (choice !== "wasm" && virtualSchemes().length === 0)) {
      const surroundings = currentSurroundings();
      const search = await remembered.or(() => findPython(surroundings, log), surroundings, log);
      if ("executable" in search) {
        return onPython(search.executable, context);
      }
      if (choice === "python" || surroundings.setting) {
        return { label: `ABL needs Python ${OLDEST_VERSION}`, message: search.remedy, isAboutPython: true };
      }
    }
    log("Using the bundled WebAssembly runtime");
    return (options) => new WasmClient(options, nodeThread(context.asAbsolutePath("dist/wasm")), followLink);
  };
}

async function onPython(command: string, context: vscode.ExtensionContext): Promise<MakeClient> {
  const bytecode = await spareBytecodeFolder(context.extensionPath, context.globalStorageUri.fsPath);
  const args = serverArguments(context.asAbsolutePath("bundled/launcher.py"), bytecode);
  const program = { command, args, options: { cwd: context.extensionPath } };
  return (options) => new LanguageClient("abl", "ABL", program, options);
}

async function followLink(link: vscode.Uri): Promise<vscode.Uri | undefined> {
  return link.scheme === "file" ? vscode.Uri.file(await realpath(link.fsPath)) : undefined;
}
