/** The words that stand for agents and routes: on the canvas, and for screen readers and tooltips. */

import type { Agent, Grant, Route } from "../src/graph/protocol";

const MOST_GRANT_LINES = 6;
const LONGEST_LINE = 40;
const KINDS = { agent: "", supervisor: "supervisor", remote: "remote", external: "external", unknown: "not found" };

export interface Line {
  text: string;
  style: "name" | "kind" | "reads" | "writes";
}

export function agentLines({ name, kind }: Agent): Line[] {
  const title: Line = { text: shorten(name), style: "name" };
  return KINDS[kind] ? [title, { text: KINDS[kind], style: "kind" }] : [title];
}

/** Write grants come first, so that cutting a long list short hides read grants before them. */
export function routeLines({ grants }: Route): Line[] {
  const lines = [...grants.filter(isWrite), ...grants.filter((grant) => !isWrite(grant))].map(grantLine);
  if (lines.length <= MOST_GRANT_LINES) {
    return lines;
  }
  const shown = lines.slice(0, MOST_GRANT_LINES - 1);
  return [...shown, { text: `and ${lines.length - shown.length} more`, style: "kind" }];
}

export function describeAgent({ name, kind }: Agent): string {
  return `${name}, ${KINDS[kind] || "agent"}`;
}

export function describeRoute({ kind, grants }: Route, source: string, target: string): string {
  const granted = grants.map(({ path, access, sensitive }) => `${path} (${access}${sensitive ? ", sensitive" : ""})`);
  return `${kind} from ${source} to ${target}: ${granted.join(", ") || "no grants"}`;
}

export function isWrite(grant: Grant): boolean {
  return grant.access === "readwrite";
}

function grantLine(grant: Grant): Line {
  const text = shorten(grant.path) + (grant.sensitive ? " ◆" : "");
  if (grant.access === "unknown") {
    return { text: `? ${text}`, style: "reads" };
  }
  return isWrite(grant) ? { text: `✎ ${text}`, style: "writes" } : { text, style: "reads" };
}

function shorten(text: string): string {
  const characters = Array.from(text);
  return characters.length > LONGEST_LINE ? `${characters.slice(0, LONGEST_LINE - 1).join("")}…` : text;
}
