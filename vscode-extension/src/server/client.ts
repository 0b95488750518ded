/** The connection to one server process. */

import * as vscode from "vscode";
import {
  CloseAction,
  DidChangeTextDocumentNotification,
  DidCloseTextDocumentNotification,
  DidOpenTextDocumentNotification,
  ErrorAction,
  LanguageClient,
  TextDocumentSyncKind,
} from "vscode-languageclient/node";
import { ABL_DOCUMENTS, COMPANION_DOCUMENTS } from "../documents";
import { linkToExplanation, RULES_URL } from "../explanations";
import { serverArguments } from "../python/isolation";
import { traceChannel } from "./trace";
import { Typing } from "./typing";

export interface ClientSetup {
  python: string;
  extension: vscode.Uri;
  output: vscode.LogOutputChannel;
  onUnexpectedExit: () => void;
}

export class AblClient extends LanguageClient {
  constructor({ python, extension, output, onUnexpectedExit }: ClientSetup) {
    const launcher = vscode.Uri.joinPath(extension, "bundled", "launcher.py");
    const typing = new Typing();
    super(
      "abl",
      "ABL",
      { command: python, args: serverArguments(launcher.fsPath), options: { cwd: extension.fsPath } },
      {
        documentSelector: ABL_DOCUMENTS,
        outputChannel: output,
        traceOutputChannel: traceChannel(output),
        initializationOptions: {
          projectChanged: true,
          triggerSuggest: true,
          commands: ["abl.previewRoute", "abl.showFlow"],
          rulesUrl: RULES_URL,
          // VS Code keeps the documents of deleted files for a while, and a new server is sent those too.
          newFilesAreUntitled: true,
        },
        initializationFailedHandler: () => false,
        errorHandler: {
          error: () => ({ action: ErrorAction.Continue, handled: true }),
          closed: () => {
            onUnexpectedExit();
            return { action: CloseAction.DoNotRestart, handled: true, message: "The server exited." };
          },
        },
        middleware: {
          handleDiagnostics: (uri, diagnostics, next) => {
            diagnostics.forEach(linkToExplanation);
            typing.publish(uri, diagnostics, next);
          },
          provideCompletionItem: (document, position, context, token, next) =>
            typing.completing(position, () => next(document, position, context, token)),
          provideOnTypeFormattingEdits: async (document, position, character, options, _, next) => {
            const { token } = new vscode.CancellationTokenSource();
            await typing.indenting.typed(document, position, character, (at) =>
              next(document, at, character, options, token),
            );
            return [];
          },
        },
      },
    );
    this.registerFeature(typing);
  }

  /** Only their text is sent. In the document selector, they would get our features in place of JSON's and YAML's. */
  sendCompanions(): void {
    const id = "abl-companions";
    const registerOptions = {
      documentSelector: COMPANION_DOCUMENTS,
      syncKind: TextDocumentSyncKind.Incremental as TextDocumentSyncKind,
    };
    this.getFeature(DidOpenTextDocumentNotification.method).register({ id, registerOptions });
    this.getFeature(DidChangeTextDocumentNotification.method).register({ id, registerOptions });
    this.getFeature(DidCloseTextDocumentNotification.method).register({ id, registerOptions });
  }

  /** One failure reaches this several times; the user hears of it once, from `Server`. */
  override error(message: string, data?: unknown): void {
    super.error(message, data, false);
  }
}
