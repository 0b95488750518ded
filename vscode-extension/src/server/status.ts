/** Says in the status bar why the server is not running. Unlike a notification, that can be taken back. */

import * as vscode from "vscode";

const SHOW_PROBLEM = "abl.showServerProblem";

export interface Problem {
  /** A few words, for the bar itself. */
  label: string;
  message: string;
  isAboutPython?: boolean;
}

export class ServerStatus implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem("server", vscode.StatusBarAlignment.Left);
  private readonly command = vscode.commands.registerCommand(SHOW_PROBLEM, () => this.offerRemedies());
  private shown: Problem | undefined;

  constructor() {
    this.item.name = "ABL Server";
    this.item.command = SHOW_PROBLEM;
    this.item.backgroundColor = new vscode.ThemeColor("statusBarItem.errorBackground");
  }

  get problem(): Problem | undefined {
    return this.shown;
  }

  show(problem: Problem): void {
    this.shown = problem;
    this.item.text = `$(error) ${problem.label}`;
    this.item.tooltip = problem.message;
    this.item.show();
  }

  clear(): void {
    this.shown = undefined;
    this.item.hide();
  }

  dispose(): void {
    this.item.dispose();
    this.command.dispose();
  }

  private async offerRemedies(): Promise<void> {
    if (!this.shown) {
      return;
    }
    const remedies = [
      { title: "Retry", command: "abl.restartServer" },
      { title: "Show Output", command: "abl.showOutput" },
    ];
    const settings = { title: "Open Settings", command: "workbench.action.openSettings" };
    const offered = this.shown.isAboutPython ? [settings, ...remedies] : remedies;
    const chosen = await vscode.window.showErrorMessage(this.shown.message, { modal: true }, ...offered);
    if (chosen) {
      await vscode.commands.executeCommand(chosen.command, ...(chosen === settings ? ["abl.python"] : []));
    }
  }
}
