/**
 * Makes the server's on-type edits. VS Code drops an answer that the next keystroke overtakes, and one line left at the
 * wrong level takes the following ones with it. So each keystroke is asked about again until its answer is in time.
 */

import * as vscode from "vscode";

type Ask = (position: vscode.Position) => vscode.ProviderResult<vscode.TextEdit[]>;

interface Keystroke {
  document: vscode.TextDocument;
  line: number;
  /** The cursor's distance from the end of the indentation, which may change meanwhile. */
  offset: number;
  ask: Ask;
}

export const LINE_BREAK = /^\r?\n[ \t]*$/;

export class Indenting {
  /** Unanswered, and all from one run of typing: each is on the line of the one before, or on the next. */
  private pending: Keystroke[] = [];
  private isWorking = false;

  async typed(document: vscode.TextDocument, position: vscode.Position, character: string, ask: Ask): Promise<void> {
    const last = this.pending.at(-1);
    if (last && (last.document !== document || position.line !== last.line + Number(character === "\n"))) {
      this.pending = [];
    }
    const offset = position.character - marginOf(document, position.line).length;
    this.pending.push({ document, line: position.line, offset, ask });
    if (this.isWorking) return;
    this.isWorking = true;
    try {
      for (let next = this.pending[0]; next; next = this.pending[0]) {
        if ((await this.settle(next)) && this.pending[0] === next) this.pending.shift();
      }
    } finally {
      this.pending = [];
      this.isWorking = false;
    }
  }

  /** Forgets the keystrokes after an edit that is no further typing, since their lines may have moved. */
  edited({ document, contentChanges, reason }: vscode.TextDocumentChangeEvent): void {
    const last = this.pending.at(-1);
    const movesLines = ({ range, text }: vscode.TextDocumentContentChangeEvent) =>
      !range.isSingleLine || (text.includes("\n") && !(LINE_BREAK.test(text) && range.start.line === last?.line));
    if (document === last?.document && (reason !== undefined || contentChanges.some(movesLines))) this.pending = [];
  }

  /** False if the text changed before the answer could be used. */
  private async settle(keystroke: Keystroke): Promise<boolean> {
    const { document, line, offset, ask } = keystroke;
    const { version } = document;
    const column = Math.max(marginOf(document, line).length + offset, 0);
    const [edit] = (await ask(new vscode.Position(line, column))) ?? [];
    const editor = vscode.window.activeTextEditor;
    if (!edit || editor?.document !== document || this.pending[0] !== keystroke) return true;
    if (document.version !== version) return false;
    const lastLine = this.pending.at(-1)?.line ?? line;
    const isMade = await editor.edit(
      (builder) => {
        shift(builder, document, edit, lastLine);
      },
      { undoStopBefore: true, undoStopAfter: false },
    );
    return isMade || document.version === version;
  }
}

function marginOf(document: vscode.TextDocument, line: number): string {
  const { text, firstNonWhitespaceCharacterIndex } = document.lineAt(line);
  return text.slice(0, firstNonWhitespaceCharacterIndex);
}

/** Moves the edit's line, and those typed since, which took their indentation from it. */
function shift(builder: vscode.TextEditorEdit, document: vscode.TextDocument, edit: vscode.TextEdit, last: number) {
  const first = edit.range.start.line;
  const old = marginOf(document, first);
  for (let line = first; line <= last; line++) {
    const isLeftBlank = line < last && document.lineAt(line).isEmptyOrWhitespace;
    if (isLeftBlank || !marginOf(document, line).startsWith(old)) continue;
    // A replacement would select the new text where the cursor touches it.
    builder.delete(new vscode.Range(line, 0, line, old.length));
    builder.insert(new vscode.Position(line, old.length), edit.newText);
  }
}
