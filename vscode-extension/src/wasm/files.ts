/** Answers the server's questions about files, through the editor's file API. */

import * as vscode from "vscode";
import { messageOf } from "../errors";
import type { Answer, Kind, Question } from "./messages";

/** Where a link really leads. The file API does not tell. */
export type FollowLink = (link: vscode.Uri) => Promise<vscode.Uri | undefined>;

/** More than the server reads of any file. */
const MOST_BYTES = 6 * 1024 * 1024;
const NOTHING_THERE = ["FileNotFound", "FileNotADirectory"];

export async function answer({ ask, uri }: Question, follow?: FollowLink): Promise<Answer> {
  const { fs } = vscode.workspace;
  try {
    const place = vscode.Uri.parse(uri);
    switch (ask) {
      case "contents":
        // A copy, since all of the buffer behind a view would be sent.
        return { data: new Uint8Array((await fs.readFile(place)).subarray(0, MOST_BYTES)) };
      case "entries":
        return { entries: (await fs.readDirectory(place)).map(([name, type]) => [name, kindOf(type)]) };
      case "status":
        return await status(place, follow);
    }
  } catch (error) {
    const code = error instanceof vscode.FileSystemError ? error.code : "";
    if (NOTHING_THERE.includes(code)) {
      return { missing: true };
    }
    return { failure: code === "NoPermissions" ? "Permission denied" : messageOf(error).replace(/\.$/, "") };
  }
}

async function status(place: vscode.Uri, follow?: FollowLink): Promise<Answer> {
  const { type, mtime, ctime, size } = await vscode.workspace.fs.stat(place);
  const stamp = [mtime, ctime, size].join();
  if (kindOf(type) !== "link") {
    return { kind: kindOf(type), stamp };
  }
  const kind = kindOf(type & ~vscode.FileType.SymbolicLink);
  // A link to nothing has no other type.
  return kind === "other" ? { kind: "link", stamp } : { kind, stamp, uri: (await follow?.(place))?.toString() };
}

function kindOf(type: number): Kind {
  if (type & vscode.FileType.SymbolicLink) return "link";
  if (type & vscode.FileType.Directory) return "folder";
  return type & vscode.FileType.File ? "file" : "other";
}
