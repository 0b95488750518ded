/** The words that stand for vertices and edges: on the canvas, and for screen readers. */

import type { Edge, Grant, Vertex } from "../src/graph/protocol";

const MOST_PLAIN_GRANTS = 3;
const MOST_CONDITION_LINES = 4;
/** The rest if it is short; else up to a space, a dot, an underscore or the limit. */
const ONE_LINE = /.{1,32}$|.{1,30} |.{1,30}\.|.{1,30}_|.{1,30}/gsu;
const KINDS: Partial<Record<Vertex["kind"], string>> = {
  supervisor: "supervisor",
  remote: "remote",
  external: "external",
  unknown: "not found",
};

export interface Line {
  text: string;
  style: "name" | "kind" | "plain" | "writes";
  /** It goes on from the line above. */
  continues?: boolean;
}

export function vertexLines({ name, kind, note }: Vertex): Line[] {
  const isMarker = kind === "start" || kind === "end";
  return [...wrapped(name, isMarker ? "plain" : "name"), ...wrapped(KINDS[kind] ?? note, "kind")];
}

/** Only plain read grants are ever folded away, and no path is cut short. */
export function edgeLines({ caption, grants }: Edge): Line[] {
  const plain = grants.filter(isPlain);
  const shown = plain.length > MOST_PLAIN_GRANTS ? plain.slice(0, MOST_PLAIN_GRANTS - 1) : plain;
  const notable = grants.filter((grant) => !isPlain(grant)).sort((a, b) => Number(isWrite(b)) - Number(isWrite(a)));
  const lines = [...caption.flatMap(conditionLines), ...[...notable, ...shown].flatMap(grantLines)];
  return shown === plain ? lines : [...lines, { text: `and ${plain.length - shown.length} more`, style: "kind" }];
}

export function targetLines(name: string): Line[] {
  return wrapped(`→\u00a0${name}`, "kind");
}

export function describeVertex({ name, kind }: Vertex): string {
  return `${name}, ${KINDS[kind] ?? kind}`;
}

export function describeEdge({ kind, caption, grants }: Edge, source: string, target: string): string {
  const isTransfer = kind === "handoff" || kind === "delegate";
  const said = [...caption, ...grants.map(describeGrant)].join(", ") || (isTransfer ? "no grants" : "always");
  return `${isTransfer ? kind : "way"} from ${source} to ${target}: ${said}`;
}

export function describeGrant({ path, access, sensitive }: Grant): string {
  return `${path} (${access === "unknown" ? "access unknown" : access}${sensitive ? ", sensitive" : ""})`;
}

export function isWrite(grant: Grant): boolean {
  return grant.access === "readwrite";
}

function isPlain({ access, sensitive }: Grant): boolean {
  return access === "read" && !sensitive;
}

function grantLines(grant: Grant): Line[] {
  const mark = { read: "", readwrite: "✎\u00a0", unknown: "?\u00a0" }[grant.access];
  return wrapped(mark + grant.path + (grant.sensitive ? "\u00a0◆" : ""), isWrite(grant) ? "writes" : "plain");
}

/** The card has all of a long condition. */
function conditionLines(condition: string): Line[] {
  const lines = wrapped(condition, "plain");
  const isCut = lines.length > MOST_CONDITION_LINES;
  return isCut ? [...lines.slice(0, MOST_CONDITION_LINES - 1), { text: "…", style: "kind", continues: true }] : lines;
}

function wrapped(text: string, style: Line["style"]): Line[] {
  return (text.match(ONE_LINE) ?? []).map((part, at) => ({ text: part.trimEnd(), style, continues: at > 0 }));
}
