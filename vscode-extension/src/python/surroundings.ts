/** What the editor knows that bears on the choice of interpreter. */

import { homedir } from "node:os";
import { delimiter } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import * as vscode from "vscode";
import type { Surroundings } from "./candidates";

const PYTHON_EXTENSION_TIMEOUT_MS = 3000;

interface PythonExtensionApi {
  environments: {
    getActiveEnvironmentPath(): { path: string };
    resolveEnvironment(environment: { path: string }): Promise<{ executable: { uri?: vscode.Uri } } | undefined>;
  };
}

export function currentSurroundings(): Surroundings {
  const setting = vscode.workspace.getConfiguration("abl").get<string | null>("python")?.trim() ?? "";
  const folders = (process.env.PATH ?? "").split(delimiter);
  // Apple's own is too old, and running it may open a dialog that offers the developer tools.
  const isApples = (folder: string) => !setting && process.platform === "darwin" && folder === "/usr/bin";
  return {
    setting,
    // A slow or broken Python extension must not hold up the server: PATH comes next.
    pythonExtensionChoice: () =>
      Promise.race([askPythonExtension().catch(() => undefined), delay(PYTHON_EXTENSION_TIMEOUT_MS, undefined)]),
    searchPath: folders.filter((folder) => !isApples(folder)).join(delimiter),
    workspaceFolders: vscode.workspace.workspaceFolders?.map((folder) => folder.uri.fsPath) ?? [],
    trusted: vscode.workspace.isTrusted,
    home: homedir(),
    windows: process.platform === "win32",
  };
}

async function askPythonExtension(): Promise<string | undefined> {
  const api = await vscode.extensions.getExtension<PythonExtensionApi>("ms-python.python")?.activate();
  const environment = await api?.environments.resolveEnvironment(api.environments.getActiveEnvironmentPath());
  return environment?.executable.uri?.fsPath;
}
