/** The language client of a server that runs in WebAssembly, on the desktop and on the web alike. */

import * as vscode from "vscode";
import {
  AbstractMessageReader,
  AbstractMessageWriter,
  BaseLanguageClient,
  type DataCallback,
  type LanguageClientOptions,
  type Message,
  type MessageTransports,
  type ShutdownMode,
} from "vscode-languageclient";
import { folderUris } from "../documents";
import { Bridge } from "./bridge";
import { answer, type FollowLink } from "./files";
import type { StartThread } from "./messages";
import { Mounts } from "./mounts";

export class WasmClient extends BaseLanguageClient {
  private bridge: Bridge | undefined;

  constructor(
    options: LanguageClientOptions,
    private readonly startThread: StartThread,
    private readonly followLink?: FollowLink,
  ) {
    super("abl", "ABL", options);
  }

  protected createMessageTransports(): Promise<MessageTransports> {
    const reader = new Reader();
    this.bridge = new Bridge(this.startThread, {
      mounts: new Mounts(folderUris()),
      answer: (question) => answer(question, this.followLink),
      receive: (message) => reader.deliver?.(message as Message),
      log: (line) => {
        this.outputChannel.error(line);
      },
      onExit: () => {
        reader.close();
      },
    });
    return Promise.resolve({ reader, writer: new Writer(this.bridge) });
  }

  /** Also ends a worker that does not answer. */
  protected override shutdown(mode: ShutdownMode, timeout?: number): Promise<void> {
    return super.shutdown(mode, timeout).finally(() => this.bridge?.close());
  }
}

class Reader extends AbstractMessageReader {
  deliver: DataCallback | undefined;

  listen(callback: DataCallback): vscode.Disposable {
    this.deliver = callback;
    return new vscode.Disposable(() => (this.deliver = undefined));
  }

  close(): void {
    this.fireClose();
  }
}

class Writer extends AbstractMessageWriter {
  constructor(private readonly bridge: Bridge) {
    super();
  }

  write(message: Message): Promise<void> {
    this.bridge.send(message);
    return Promise.resolve();
  }

  end(): void {
    this.bridge.close();
  }
}
