/** The messages that every panel and its page exchange. */

export interface Position {
  line: number;
  character: number;
}

export interface SourceLocation {
  uri: string;
  range: { start: Position; end: Position };
}

/** A sentence in place of the content. */
export interface Notice {
  type: "notice";
  text: string;
}

export type ToPage<Content> =
  | { type: "show"; content: Content | Notice }
  // Only a page can store something that outlasts a reload of the window.
  | { type: "remember"; state: unknown };

export type FromPage<Action> =
  | { type: "ready" }
  | { type: "open"; location: SourceLocation }
  | { type: "act"; action: Action };
