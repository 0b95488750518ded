/** The server's locations, in the editor's terms. */

import * as vscode from "vscode";
import type { SourceLocation } from "./panels/protocol";

export function toLocation({ uri, range: { start, end } }: SourceLocation): vscode.Location {
  const range = new vscode.Range(start.line, start.character, end.line, end.character);
  return new vscode.Location(vscode.Uri.parse(uri), range);
}

/** As the editor writes it. The server escapes a URI in its own way, unless the file is open. */
export function spelled(uri: string): string {
  return vscode.Uri.parse(uri).toString();
}
