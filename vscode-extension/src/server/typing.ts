/** Keeps out of the way of someone who is typing. */

import * as vscode from "vscode";
import type { FeatureState, HandleDiagnosticsSignature, StaticFeature } from "vscode-languageclient/node";
import { isAbl } from "../documents";

/** After this long without a keystroke, a line that is not being completed shows its problems. */
const PAUSE_MS = 1000;
const LINE_BREAK = /^\r?\n[ \t]*$/;

type Completions = vscode.CompletionItem[] | vscode.CompletionList | null | undefined;

/** Holds back new problems on the cursor's line while it is typed or completed, and ends a snippet at Enter. */
export class Typing implements StaticFeature {
  private subscriptions: vscode.Disposable[] = [];
  private pause: NodeJS.Timeout | undefined;
  private isCompleting = false;
  /** The version of the text when the cursor last moved. A move without a new one is no typing. */
  private version = 0;
  /** Publishes again a list of which some are held back. */
  private retry: { uri: string; publish: () => void } | undefined;

  initialize(): void {
    const stop = () => {
      this.stop();
    };
    this.subscriptions = [
      vscode.workspace.onDidChangeTextDocument((event) => {
        this.edited(event);
      }),
      vscode.window.onDidChangeTextEditorSelection(({ textEditor }) => {
        this.moved(textEditor.document);
      }),
      vscode.window.onDidChangeActiveTextEditor(stop),
      vscode.workspace.onWillSaveTextDocument(({ reason }) => {
        if (reason === vscode.TextDocumentSaveReason.Manual) stop();
      }),
    ];
  }

  publish(uri: vscode.Uri, diagnostics: vscode.Diagnostic[], next: HandleDiagnosticsSignature): void {
    const line = this.busyLine(uri);
    const standing = new Set(line === undefined ? [] : vscode.languages.getDiagnostics(uri).map((old) => old.message));
    const shown = diagnostics.filter((found) => found.range.start.line !== line || standing.has(found.message));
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

  /** Notes whether the word at the cursor is the start of something on offer. */
  offered(document: vscode.TextDocument, position: vscode.Position, completions: Completions): void {
    const items = Array.isArray(completions) ? completions : (completions?.items ?? []);
    this.isCompleting = items.some(({ label, range, kind }) => {
      const start = range instanceof vscode.Range ? range.start : (range?.inserting.start ?? position);
      const typed = document.getText(new vscode.Range(start, position)).toLowerCase();
      const whole = (typeof label === "string" ? label : label.label).replace(/^- /, "").toLowerCase();
      // A key still lacks its colon.
      return whole.startsWith(typed) && (whole !== typed || kind === vscode.CompletionItemKind.Property);
    });
    this.retry?.publish();
  }

  private busyLine(uri: vscode.Uri): number | undefined {
    const editor = vscode.window.activeTextEditor;
    const isBusy = this.pause !== undefined || this.isCompleting;
    return isBusy && editor?.document.uri.toString() === uri.toString() ? editor.selection.active.line : undefined;
  }

  private edited({ document, contentChanges }: vscode.TextDocumentChangeEvent): void {
    if (contentChanges.length === 0 || document !== vscode.window.activeTextEditor?.document || !isAbl(document)) {
      return;
    }
    // A snippet that is left open would keep Tab and Shift+Tab on the lines that follow.
    if (contentChanges.some(({ text }) => LINE_BREAK.test(text))) {
      void vscode.commands.executeCommand("leaveSnippet");
    }
    this.isCompleting = false;
    clearTimeout(this.pause);
    this.pause = setTimeout(() => {
      this.pause = undefined;
      this.retry?.publish();
    }, PAUSE_MS);
  }

  private moved(document: vscode.TextDocument): void {
    if (document !== vscode.window.activeTextEditor?.document) return;
    if (document.version === this.version) this.stop();
    this.version = document.version;
  }

  private stop(): void {
    clearTimeout(this.pause);
    this.pause = undefined;
    this.isCompleting = false;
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
