/** Which documents are ABL. */

import * as vscode from "vscode";

// Other schemes (`git:` in a diff view) hold old revisions, which must not join a project.
export const ABL_DOCUMENTS = [
  { scheme: "file", language: "agent-abl" },
  { scheme: "untitled", language: "agent-abl" },
  { scheme: "file", pattern: "**/*.agent.yaml" },
];

// They name agents, tools and profiles, so a rename must see their unsaved text.
export const COMPANION_DOCUMENTS = [
  { scheme: "file", pattern: "**/project.{json,yaml}" },
  { scheme: "file", pattern: "**/evals/scenarios/*.scenario.json" },
];

export function isAbl(document: vscode.TextDocument): boolean {
  return vscode.languages.match(ABL_DOCUMENTS, document) > 0;
}

export async function findAblFile(): Promise<vscode.Uri | undefined> {
  const [file] = await vscode.workspace.findFiles("**/*.{abl,agent.yaml}", "**/node_modules/**", 1);
  return file;
}
