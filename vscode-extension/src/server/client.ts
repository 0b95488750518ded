/** The connection to one server, whatever runs it. */

import * as vscode from "vscode";
import {
  type BaseLanguageClient,
  CloseAction,
  DidChangeTextDocumentNotification,
  DidCloseTextDocumentNotification,
  DidOpenTextDocumentNotification,
  ErrorAction,
  type LanguageClientOptions,
  TextDocumentSyncKind,
} from "vscode-languageclient";
import { ablDocuments, companionDocuments } from "../documents";
import { linkToExplanation, RULES_URL } from "../explanations";
import type { Problem } from "./status";
import { traceChannel } from "./trace";
import { Typing } from "./typing";

export type MakeClient = (options: LanguageClientOptions) => BaseLanguageClient;

/** Finds a way to run the server, for one start, or says why there is none. */
export type Runtime = (log: (line: string) => void) => Promise<MakeClient | Problem>;

export function createClient(
  make: MakeClient,
  output: vscode.LogOutputChannel,
  onUnexpectedExit: () => void,
): BaseLanguageClient {
  const typing = new Typing();
  const client = make({
    documentSelector: ablDocuments(),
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
  });
  client.registerFeature(typing);
  // One failure reaches this several times; the user hears of it once, from `Server`.
  const logError = client.error.bind(client);
  client.error = (message, data) => {
    logError(message, data, false);
  };
  return client;
}

/** Only their text is sent. In the document selector, they would get our features in place of JSON's and YAML's. */
export function sendCompanions(client: BaseLanguageClient): void {
  const id = "abl-companions";
  const registerOptions = {
    documentSelector: companionDocuments(),
    syncKind: TextDocumentSyncKind.Incremental as TextDocumentSyncKind,
  };
  client.getFeature(DidOpenTextDocumentNotification.method).register({ id, registerOptions });
  client.getFeature(DidChangeTextDocumentNotification.method).register({ id, registerOptions });
  client.getFeature(DidCloseTextDocumentNotification.method).register({ id, registerOptions });
}
