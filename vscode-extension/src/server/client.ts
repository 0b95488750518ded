/** The connection to one server process. */

import * as vscode from "vscode";
import { CloseAction, ErrorAction, LanguageClient } from "vscode-languageclient/node";
import { ABL_DOCUMENTS } from "../documents";
import { linkToExplanation, RULES_URL } from "../explanations";
import { serverArguments } from "../python/isolation";
import { traceChannel } from "./trace";

export interface ClientSetup {
  python: string;
  extension: vscode.Uri;
  output: vscode.LogOutputChannel;
  onUnexpectedExit: () => void;
}

export class AblClient extends LanguageClient {
  constructor({ python, extension, output, onUnexpectedExit }: ClientSetup) {
    const launcher = vscode.Uri.joinPath(extension, "bundled", "launcher.py");
    super(
      "abl",
      "ABL",
      { command: python, args: serverArguments(launcher.fsPath), options: { cwd: extension.fsPath } },
      {
        documentSelector: ABL_DOCUMENTS,
        outputChannel: output,
        traceOutputChannel: traceChannel(output),
        initializationOptions: { projectChanged: true, triggerSuggest: true, rulesUrl: RULES_URL },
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
            next(uri, diagnostics);
          },
        },
      },
    );
  }

  /** One failure reaches this several times; the user hears of it once, from `Server`. */
  override error(message: string, data?: unknown): void {
    super.error(message, data, false);
  }
}
