/** The requests about a route, and the messages between the extension and the preview's page. */

import type { SourceLocation } from "../panels/protocol";

/** The argument of `abl.previewRoute`. Without the agents' names, it is the route that has this line. */
export interface RouteAt {
  uri: string;
  line: number;
  from?: string;
  to?: string;
}

/** A route that the server has found, and will find again after edits. */
export interface MarkedRoute {
  uri: string;
  from: string;
  to: string;
  bookmark: unknown;
}

export type Store = "given" | "stored";

export interface Slot {
  store: Store;
  name: string;
}

export interface TypedValue extends Slot {
  text: string;
}

export interface Row {
  label: string;
  text: string;
  note: string;
  state: "present" | "absent" | "unknown" | null;
  assumed: boolean;
  location: SourceLocation | null;
  /** Where its value was set. */
  origin: SourceLocation | null;
}

export interface Preview {
  route: MarkedRoute;
  kind: string;
  location: SourceLocation;
  rows: Row[];
  /** The names whose values would settle something that is unknown. */
  wanted: Slot[];
  /** The values that could not be read, and were left out. */
  mistakes: (Slot & { message: string })[];
  warnings: string[];
  caveat: string;
}

export interface Shown {
  type: "preview";
  preview: Preview;
  values: TypedValue[];
  /** Changes when `values` are to replace the page's own, which are otherwise the newer. */
  form: number;
}

export type Action = { type: "values"; values: TypedValue[] } | { type: "save" };
