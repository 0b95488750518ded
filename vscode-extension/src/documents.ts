/** Which documents are ABL. */

import * as vscode from "vscode";

export function folderUris(): string[] {
  return vscode.workspace.workspaceFolders?.map(({ uri }) => uri.toString()) ?? [];
}

/** The schemes of the workspace's folders that are not on this machine's disk. */
export function virtualSchemes(): string[] {
  const schemes = vscode.workspace.workspaceFolders?.map(({ uri }) => uri.scheme);
  return [...new Set(schemes)].filter((scheme) => scheme !== "file");
}

/** Other schemes (`git:` in a diff view) hold old revisions, which must not join a project. */
function inEachScheme<Filter>(filters: Filter[]): (Filter & { scheme: string })[] {
  return ["file", ...virtualSchemes()].flatMap((scheme) => filters.map((filter) => ({ ...filter, scheme })));
}

export function ablDocuments() {
  const files = inEachScheme([{ language: "agent-abl" }, { pattern: "**/*.agent.yaml" }]);
  return [...files, { scheme: "untitled", language: "agent-abl" }];
}

/** They name agents, tools and profiles, so a rename must see their unsaved text. */
export function companionDocuments() {
  return inEachScheme([{ pattern: "**/project.{json,yaml}" }, { pattern: "**/evals/scenarios/*.scenario.json" }]);
}

export function isAbl(document: vscode.TextDocument): boolean {
  return vscode.languages.match(ablDocuments(), document) > 0;
}

export async function findAblFile(): Promise<vscode.Uri | undefined> {
  const [file] = await vscode.workspace.findFiles("**/*.{abl,agent.yaml}", "**/node_modules/**", 1);
  return file;
}
