/** What every panel's page does: talk to the extension, and find its own elements. */

import type { FromPage, Notice, SourceLocation, ToPage } from "../src/panels/protocol";

declare function acquireVsCodeApi(): { postMessage(message: unknown): void; setState(state: unknown): void };

// eslint-disable-next-line @typescript-eslint/no-unnecessary-type-parameters -- it holds a page to its protocol
export class Extension<Content, Action = never> {
  private readonly api = acquireVsCodeApi();

  /** Asks for the first content. `show` gets that, and each later one. */
  listen(show: (content: Content | Notice) => void): void {
    window.addEventListener("message", ({ data }: MessageEvent<ToPage<Content>>) => {
      if (data.type === "show") {
        show(data.content);
      } else {
        this.api.setState(data.state);
      }
    });
    this.post({ type: "ready" });
  }

  readonly open = (location: SourceLocation): void => {
    this.post({ type: "open", location });
  };

  act(action: Action): void {
    this.post({ type: "act", action });
  }

  private post(message: FromPage<Action>): void {
    this.api.postMessage(message);
  }
}

export function byId<Kind extends Element>(id: string, kind: new () => Kind): Kind {
  const element = document.getElementById(id);
  if (!(element instanceof kind)) {
    throw new Error(`The page has no #${id}.`);
  }
  return element;
}

/** A string among the children stays text. */
export function html<Tag extends keyof HTMLElementTagNameMap>(tag: Tag, classes = "", ...children: (Node | string)[]) {
  const element = document.createElement(tag);
  element.className = classes;
  element.append(...children);
  return element;
}
