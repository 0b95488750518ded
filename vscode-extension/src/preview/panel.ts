/** The preview of one route, with the values typed into it. */

import * as vscode from "vscode";
import { spelled } from "../locations";
import { LivePanel, type PanelSetup } from "../panels/panel";
import type { Notice } from "../panels/protocol";
import { afterMove } from "./moves";
import { PREVIEW_PAGE } from "./page";
import type { Action, MarkedRoute, Preview, Shown, TypedValue } from "./protocol";
import { saveAsTest } from "./saving";

export interface PreviewState {
  route: MarkedRoute;
  values: TypedValue[];
}

export class PreviewPanel extends LivePanel<Shown, Action> {
  private form = 0;

  constructor(
    setup: PanelSetup,
    private state: PreviewState,
  ) {
    super(PREVIEW_PAGE, setup);
    this.update({});
    this.listeners.push(
      vscode.workspace.onDidRenameFiles(({ files }) => {
        for (const { oldUri, newUri } of files) {
          const uri = afterMove(spelled(this.state.route.uri), oldUri.toString(), newUri.toString());
          this.update({ route: { ...this.state.route, uri } });
        }
        this.refreshSoon();
      }),
    );
  }

  /** The values are the caller's, so they stay for another of its routes. */
  async show(route: MarkedRoute): Promise<void> {
    this.form++;
    this.update({ route, values: route.from === this.state.route.from ? this.state.values : [] });
    const wouldCover = !this.panel.active && this.panel.viewColumn === vscode.window.tabGroups.activeTabGroup.viewColumn;
    this.panel.reveal(wouldCover ? vscode.ViewColumn.Beside : undefined);
    await this.refresh();
  }

  protected async content(): Promise<Shown | Notice> {
    const { route, values } = this.state;
    const preview = await this.server.request<Preview | null>("abl/preview", { ...route, values });
    if (!preview) {
      const text = `The route from ${route.from} to ${route.to} is gone. Its preview returns if the route does.`;
      return { type: "notice", text };
    }
    // Another route may have been asked for meanwhile.
    if (route === this.state.route) {
      this.update({ route: preview.route });
    }
    return { type: "preview", preview, values: this.state.values, form: this.form };
  }

  protected override async act(action: Action): Promise<void> {
    if (action.type === "values") {
      this.update({ values: action.values });
      this.refreshSoon();
      return;
    }
    const saved = await saveAsTest(this.server, this.state.route, this.state.values);
    if (saved) {
      await this.open(saved);
    }
  }

  private update(change: Partial<PreviewState>): void {
    this.state = { ...this.state, ...change };
    this.panel.title = `${this.state.route.from} → ${this.state.route.to}`;
    this.remember(this.state);
  }
}
