/** A webview that keeps in step with the server, and opens the sources clicked in it. */

import * as vscode from "vscode";
import { messageOf } from "../errors";
import { toLocation } from "../locations";
import type { Server } from "../server/server";
import { markup, type Page } from "./page";
import type { FromPage, Notice, ToPage } from "./protocol";

const DEBOUNCE_MS = 200;

export interface PanelSetup {
  server: Server;
  extension: vscode.Uri;
  /** What a `WebviewPanelSerializer` was given. Without it, a new panel opens beside the editor. */
  restored?: vscode.WebviewPanel;
  onClosed: () => void;
}

export abstract class LivePanel<Content, Action = never> {
  protected readonly server: Server;
  protected readonly panel: vscode.WebviewPanel;
  /** Disposed of when the panel closes. */
  protected readonly listeners: vscode.Disposable[];
  private timer: ReturnType<typeof setTimeout> | undefined;
  private latestRequest = 0;
  private isClosed = false;
  private remembered: unknown;

  constructor(page: Page, { server, extension, restored, onClosed }: PanelSetup) {
    const assets = vscode.Uri.joinPath(extension, "dist", "webview");
    this.server = server;
    this.panel =
      restored ??
      vscode.window.createWebviewPanel(page.viewType, page.title, vscode.ViewColumn.Beside, {
        retainContextWhenHidden: true,
      });
    // Also for a restored panel, since an update moves the extension's folder.
    this.panel.webview.options = { enableScripts: true, localResourceRoots: [assets] };
    this.panel.webview.html = markup(page, this.panel.webview, assets);

    this.listeners = [
      server.onProjectChanged(() => {
        this.refreshSoon();
      }),
      this.panel.onDidChangeViewState(() => {
        this.refreshSoon();
      }),
      this.panel.webview.onDidReceiveMessage((message: FromPage<Action>) =>
        this.receive(message).catch((error: unknown) => vscode.window.showErrorMessage(messageOf(error))),
      ),
    ];
    this.panel.onDidDispose(() => {
      this.isClosed = true;
      clearTimeout(this.timer);
      vscode.Disposable.from(...this.listeners).dispose();
      onClosed();
    });
  }

  /** What the page is to show now. An error is shown as a notice. */
  protected abstract content(): Promise<Content | Notice>;

  /** Does what the page asks for with `act`. */
  protected act?(action: Action): void | Promise<void>;

  reveal(): void {
    this.panel.reveal();
  }

  /** After a reload of the window, the panel's serializer is given this. */
  protected remember(state: unknown): void {
    this.remembered = state;
    this.post({ type: "remember", state });
  }

  protected refreshSoon(): void {
    clearTimeout(this.timer);
    if (!this.isClosed && this.panel.visible) {
      this.timer = setTimeout(() => void this.refresh(), DEBOUNCE_MS);
    }
  }

  protected async refresh(): Promise<void> {
    const request = ++this.latestRequest;
    const content = await this.content().catch(
      (error: unknown): Notice => ({ type: "notice", text: messageOf(error) }),
    );
    if (request === this.latestRequest) {
      this.post({ type: "show", content });
    }
  }

  /** In any column but the panel's own, where the source would cover it. */
  protected async open({ uri, range }: vscode.Location): Promise<void> {
    const other = vscode.window.tabGroups.all.find((group) => group.viewColumn !== this.panel.viewColumn);
    await vscode.window.showTextDocument(uri, {
      selection: range,
      viewColumn: other?.viewColumn ?? vscode.ViewColumn.Beside,
    });
  }

  private async receive(message: FromPage<Action>): Promise<void> {
    switch (message.type) {
      case "ready":
        this.remember(this.remembered);
        return this.refresh();
      case "open":
        return this.open(toLocation(message.location));
      case "act":
        return this.act?.(message.action);
    }
  }

  private post(message: ToPage<Content>): void {
    if (!this.isClosed) {
      void this.panel.webview.postMessage(message);
    }
  }
}
