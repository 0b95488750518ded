/** Starts, restarts and stops the language server, and says why for as long as it cannot run. */

import * as vscode from "vscode";
import type { BaseLanguageClient, WorkspaceEdit } from "vscode-languageclient";
import { createClient, type Runtime, sendCompanions } from "./client";
import { CrashHistory } from "./crashes";
import { type Problem, ServerStatus } from "./status";

export class Server implements vscode.Disposable {
  private client: BaseLanguageClient | undefined;
  private wanted = false;
  private crashes = new CrashHistory();
  /** Starts and stops wait for each other, so that there is never a second process. */
  private transitions = Promise.resolve();
  private readonly projectChanged = new vscode.EventEmitter<void>();
  /** Also fires when the server starts or fails, since every answer may differ then. */
  readonly onProjectChanged = this.projectChanged.event;
  private readonly status = new ServerStatus();
  private isWindowFocused = vscode.window.state.focused;
  // Python is installed outside the editor, so the user's return is the time to look for it again.
  private readonly focusListener = vscode.window.onDidChangeWindowState(({ focused }) => {
    if (focused && !this.isWindowFocused && this.status.problem?.isAboutPython) {
      void this.restart();
    }
    this.isWindowFocused = focused;
  });

  constructor(
    private readonly runtime: Runtime,
    private readonly output: vscode.LogOutputChannel,
  ) {}

  /** Only the first call tries, so a failure is not repeated for every file opened. */
  start(): Promise<void> {
    return this.wanted ? this.transitions : this.restart();
  }

  restart(): Promise<void> {
    this.wanted = true;
    this.crashes = new CrashHistory();
    return this.enqueue(() => this.relaunch());
  }

  async restartIfWanted(): Promise<void> {
    if (this.wanted) {
      await this.restart();
    }
  }

  stop(): Promise<void> {
    return this.enqueue(() => this.shutDown());
  }

  dispose(): void {
    this.focusListener.dispose();
    this.status.dispose();
  }

  async request<Result>(method: string, params: object): Promise<Result> {
    return (await this.running()).sendRequest<Result>(method, params);
  }

  async applyEdit(edit: WorkspaceEdit): Promise<boolean> {
    const { protocol2CodeConverter } = await this.running();
    return vscode.workspace.applyEdit(await protocol2CodeConverter.asWorkspaceEdit(edit));
  }

  private async running(): Promise<BaseLanguageClient> {
    await this.start();
    if (!this.client?.isRunning()) {
      throw new Error(this.status.problem?.message ?? "The ABL language server is not running.");
    }
    return this.client;
  }

  private enqueue(transition: () => Promise<void>): Promise<void> {
    this.transitions = this.transitions.then(transition).catch((error: unknown) => {
      this.output.error(String(error));
      this.fail({ label: "ABL could not start", message: "The ABL language server could not start." });
    });
    return this.transitions;
  }

  private async relaunch(): Promise<void> {
    await this.shutDown();
    const found = await this.runtime((line) => {
      this.output.info(line);
    });
    if ("message" in found) {
      this.fail(found);
      return;
    }
    const client = createClient(found, this.output, () => {
      if (this.client === client) {
        this.recover();
      }
    });
    client.onNotification("abl/projectChanged", () => {
      this.projectChanged.fire();
    });
    await client.start();
    sendCompanions(client);
    this.client = client;
    this.status.clear();
    this.projectChanged.fire();
  }

  private async shutDown(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    // A server that does not answer is killed by the client, so the error needs only a log line.
    await client?.dispose().catch((error: unknown) => {
      this.output.warn(String(error));
    });
  }

  private recover(): void {
    this.client = undefined;
    if (this.crashes.recordAndAllowRestart()) {
      void this.enqueue(() => this.relaunch());
    } else {
      this.fail({ label: "ABL has stopped", message: "The ABL language server keeps crashing and has been stopped." });
    }
  }

  private fail(problem: Problem): void {
    this.output.error(problem.message);
    this.status.show(problem);
    this.projectChanged.fire();
  }
}
