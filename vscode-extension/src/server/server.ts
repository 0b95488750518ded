/** Starts, restarts and stops the language server, and tells the user once when it cannot run. */

import * as vscode from "vscode";
import { findPython } from "../python/find";
import { currentSurroundings } from "../python/surroundings";
import { AblClient } from "./client";
import { CrashHistory } from "./crashes";

export class Server {
  private client: AblClient | undefined;
  private wanted = false;
  private crashes = new CrashHistory();
  /** Starts and stops wait for each other, so that there is never a second process. */
  private transitions = Promise.resolve();
  private readonly projectChanged = new vscode.EventEmitter<void>();
  readonly onProjectChanged = this.projectChanged.event;

  constructor(
    private readonly extension: vscode.Uri,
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

  async request<Result>(method: string, params: object): Promise<Result> {
    await this.start();
    if (!this.client?.isRunning()) {
      throw new Error("The ABL language server is not running.");
    }
    return this.client.sendRequest<Result>(method, params);
  }

  private enqueue(transition: () => Promise<void>): Promise<void> {
    this.transitions = this.transitions.then(transition).catch((error: unknown) => {
      this.output.error(String(error));
      void this.complain("The ABL language server could not start.");
    });
    return this.transitions;
  }

  private async relaunch(): Promise<void> {
    await this.shutDown();
    const search = await findPython(currentSurroundings(), (line) => {
      this.output.info(line);
    });
    if ("remedy" in search) {
      void this.complain(search.remedy, "Open Settings");
      return;
    }
    const client: AblClient = new AblClient({
      python: search.executable,
      extension: this.extension,
      output: this.output,
      onUnexpectedExit: () => {
        if (this.client === client) {
          this.recover();
        }
      },
    });
    client.onNotification("abl/projectChanged", () => {
      this.projectChanged.fire();
    });
    await client.start();
    client.sendCompanions();
    this.client = client;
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
      void this.complain("The ABL language server keeps crashing and has been stopped.");
    }
  }

  private async complain(message: string, ...actions: "Open Settings"[]): Promise<void> {
    this.output.error(message);
    switch (await vscode.window.showErrorMessage(message, ...actions, "Show Output", "Retry")) {
      case "Open Settings":
        await vscode.commands.executeCommand("workbench.action.openSettings", "abl.python");
        break;
      case "Show Output":
        this.output.show();
        break;
      case "Retry":
        await this.restart();
    }
  }
}
