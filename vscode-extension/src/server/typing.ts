/** Keeps out of the way of someone who is typing. */

import * as vscode from "vscode";
import type { FeatureState, HandleDiagnosticsSignature, StaticFeature } from "vscode-languageclient";
import { isAbl } from "../documents";
import { Indenting, LINE_BREAK } from "./indenting";

/** After this long without a keystroke, a line that is not being completed shows its problems. */
const PAUSE_MS = 1000;

type Completions = vscode.CompletionItem[] | vscode.CompletionList | null | undefined;

/** Holds back new problems on the lines that are being typed or completed, and ends a snippet at Enter. */
export class Typing implements StaticFeature {
  readonly indenting = new Indenting();
  private subscriptions: vscode.Disposable[] = [];
  private pause: NodeJS.Timeout | undefined;
  /** Where completion was last asked for. It has no items until the server answers. */
  private offer: { position: vscode.Position; items?: vscode.CompletionItem[] } | undefined;
  /** The version of the text when the cursor last moved. A move without a new one is no typing. */
  private version = 0;
  /** The lines of the last edit, until the pause. An answer that is on its way may be about their old text. */
  private written: vscode.Range | undefined;
  /** Publishes again a list of which some are held back. */
  private retry: { uri: string; publish: () => void } | undefined;

  initialize(): void {
    const stop = () => {
      this.stop();
    };
    this.subscriptions = [
      vscode.workspace.onDidChangeTextDocument((event) => {
        this.indenting.edited(event);
        this.edited(event);
      }),
      vscode.window.onDidChangeTextEditorSelection((event) => {
        this.moved(event);
      }),
      vscode.window.onDidChangeActiveTextEditor(stop),
      vscode.workspace.onWillSaveTextDocument((event) => {
        if (event.reason !== vscode.TextDocumentSaveReason.Manual || !isAbl(event.document)) return;
        stop();
        // The editor takes back the indentation of a line that is left empty, but not that of the last one.
        const { isEmptyOrWhitespace, text, range } = event.document.lineAt(event.document.lineCount - 1);
        if (isEmptyOrWhitespace && text) event.waitUntil(Promise.resolve([vscode.TextEdit.delete(range)]));
      }),
    ];
  }

  publish(uri: vscode.Uri, diagnostics: vscode.Diagnostic[], next: HandleDiagnosticsSignature): void {
    const busy = this.busyLines(uri);
    const standing = new Set(busy ? vscode.languages.getDiagnostics(uri).map((old) => old.message) : []);
    const shown = diagnostics.filter(
      ({ range, message }) => !busy?.contains(range.start.with({ character: 0 })) || standing.has(message),
    );
    if (shown.length < diagnostics.length) {
      const publish = () => {
        this.publish(uri, diagnostics, next);
      };
      this.retry = { uri: uri.toString(), publish };
    } else if (this.retry?.uri === uri.toString()) {
      this.retry = undefined;
    }
    next(uri, shown);
  }

  /** Passes a request for completions on, and notes what is on offer. */
  async completing(position: vscode.Position, ask: () => vscode.ProviderResult<Completions>): Promise<Completions> {
    const offer: typeof this.offer = { position };
    this.offer = offer;
    let completions: Completions;
    try {
      completions = await ask();
      return completions;
    } finally {
      offer.items = Array.isArray(completions) ? completions : (completions?.items ?? []);
      this.retry?.publish();
    }
  }

  private busyLines(uri: vscode.Uri): vscode.Range | undefined {
    const editor = vscode.window.activeTextEditor;
    if (editor?.document.uri.toString() !== uri.toString()) return undefined;
    if (this.pause === undefined && !this.isCompleting(editor)) return undefined;
    const { line } = editor.selection.active;
    const cursor = new vscode.Range(line, 0, line, 0);
    return this.written?.union(cursor) ?? cursor;
  }

  /** The word at the cursor is the start of something on offer. */
  private isCompleting({ document, selection: { active } }: vscode.TextEditor): boolean {
    if (this.offer?.position.line !== active.line) return false;
    const startsWithTheWord = ({ label, range, kind }: vscode.CompletionItem) => {
      const start = range instanceof vscode.Range ? range.start : (range?.inserting.start ?? active);
      const typed = document.getText(new vscode.Range(start, active)).toLowerCase();
      const whole = (typeof label === "string" ? label : label.label).replace(/^- /, "").toLowerCase();
      // A key still lacks its colon.
      return whole.startsWith(typed) && (whole !== typed || kind === vscode.CompletionItemKind.Property);
    };
    return this.offer.items?.some(startsWithTheWord) ?? true;
  }

  private edited({ document, contentChanges }: vscode.TextDocumentChangeEvent): void {
    if (contentChanges.length === 0 || document !== vscode.window.activeTextEditor?.document || !isAbl(document)) {
      return;
    }
    // What was held back is about the old text, and the server answers every edit.
    if (this.retry?.uri === document.uri.toString()) this.retry = undefined;
    const [only] = contentChanges.length === 1 ? contentChanges : [];
    const top = only?.range.start.line ?? 0;
    this.written = only && new vscode.Range(top, 0, top + only.text.split("\n").length - 1, 0);
    // A snippet that is left open would keep Tab and Shift+Tab on the lines that follow.
    if (contentChanges.some(({ text }) => LINE_BREAK.test(text))) {
      void vscode.commands.executeCommand("leaveSnippet");
    }
    clearTimeout(this.pause);
    this.pause = setTimeout(() => {
      this.pause = this.written = undefined;
      this.retry?.publish();
    }, PAUSE_MS);
  }

  private moved({ textEditor, kind }: vscode.TextEditorSelectionChangeEvent): void {
    if (textEditor !== vscode.window.activeTextEditor) return;
    const { version } = textEditor.document;
    const { Keyboard, Mouse } = vscode.TextEditorSelectionChangeKind;
    if (kind === Mouse || (kind === Keyboard && version === this.version)) this.stop();
    else this.retry?.publish();
    this.version = version;
  }

  private stop(): void {
    clearTimeout(this.pause);
    this.pause = this.written = this.offer = undefined;
    this.retry?.publish();
  }

  clear(): void {
    this.retry = undefined;
    this.stop();
    for (const subscription of this.subscriptions.splice(0)) subscription.dispose();
  }

  fillClientCapabilities(): void {
    // The server has no part in this.
  }

  getState(): FeatureState {
    return { kind: "static" };
  }
}
