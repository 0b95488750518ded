/** Saves a preview as a route test. The server words the test and picks its file. */

import * as vscode from "vscode";
import type { WorkspaceEdit } from "vscode-languageclient";
import type { Server } from "../server/server";
import type { MarkedRoute, TypedValue } from "./protocol";

/** The end of the new test; undefined if the author thinks better of it. */
export async function saveAsTest(
  server: Server,
  route: MarkedRoute,
  values: TypedValue[],
): Promise<vscode.Location | undefined> {
  const name = await vscode.window.showInputBox({
    title: "Save as Test",
    prompt: "Name the test. In a test, a name that you have not given has no value.",
    value: `${route.from} to ${route.to}`,
    validateInput: (text) => (text.trim() ? undefined : "A test needs a name."),
  });
  if (name === undefined) {
    return undefined;
  }
  const params = { ...route, values, name };
  const addition = await server.request<{ uri: string; edit: WorkspaceEdit } | null>("abl/previewAsTest", params);
  if (!addition) {
    throw new Error("The test was not saved, since its route is gone.");
  }
  const uri = vscode.Uri.parse(addition.uri);
  const hasOtherChanges = vscode.workspace.textDocuments.some(
    (document) => document.isDirty && document.uri.toString() === uri.toString(),
  );
  if (!(await server.applyEdit(addition.edit))) {
    throw new Error(`The test could not be added to ${vscode.workspace.asRelativePath(uri)}.`);
  }
  const document = await vscode.workspace.openTextDocument(uri);
  // Whether to save those is the author's decision.
  if (!hasOtherChanges) {
    await document.save();
  }
  return new vscode.Location(uri, document.lineAt(document.lineCount - 1).range.end);
}
