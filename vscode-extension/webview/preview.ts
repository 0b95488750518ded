/** The preview's page: shows what crosses a route, and reports what is typed and clicked. */

import type { SourceLocation } from "../src/panels/protocol";
import type { Action, Preview, Row, Shown } from "../src/preview/protocol";
import { byId, Extension, html } from "./page";
import { ValueForm } from "./preview-form";

type LinkedRow = Row & { location: SourceLocation };

const extension = new Extension<Shown, Action>();
const form = new ValueForm((values) => {
  extension.act({ type: "values", values });
});
const rows = byId("rows", HTMLElement);
let shownForm: number | undefined;
let shownRows = "";

function show({ route, kind, location, rows: listed, mistakes, warnings, caveat }: Preview): void {
  const title = byId("route", HTMLAnchorElement);
  title.textContent = `${route.from} → ${route.to}`;
  linkTo(title, location);
  for (const [id, text] of Object.entries({ kind, caveat, warnings: warnings.join("\n") })) {
    byId(id, HTMLElement).textContent = text;
  }
  byId("save", HTMLButtonElement).disabled = mistakes.length > 0;
  // What has no line of its own follows from the route.
  const linked = listed.map((row) => ({ ...row, location: row.location ?? location }));
  if (JSON.stringify(linked) !== shownRows) {
    shownRows = JSON.stringify(linked);
    const focused = links().findIndex((link) => document.hasFocus() && link === document.activeElement);
    rows.replaceChildren();
    linked.forEach((row, at) => {
      if (row.label !== linked[at - 1]?.label) {
        rows.append(html("dt", "", row.label));
      }
      rows.append(line(row));
    });
    links()[focused]?.focus();
  }
}

function links(): HTMLAnchorElement[] {
  return [...rows.querySelectorAll("a")];
}

function line({ label, text, note, state, assumed, location, origin }: LinkedRow): HTMLElement {
  if (label === "Assumed") {
    return html("dd", "", ...prose(text));
  }
  const element = html("dd", state ?? "", linkTo(html("a", "text", text), location));
  if (assumed) {
    element.append(" ", html("span", "assumed", "assumed"));
  }
  // A wide gap parts the remarks of a note, and only a terminal's font shows that.
  const remarks = prose(note.replaceAll("  ", " · "));
  element.append(" ", origin && note ? linkTo(html("a", "note", ...remarks), origin) : html("span", "note", ...remarks));
  return element;
}

function prose(text: string): (string | HTMLElement)[] {
  return text.split(/`([^`]+)`/).map((part, at) => (at % 2 ? html("code", "", part) : part));
}

function linkTo(link: HTMLAnchorElement, location: SourceLocation): HTMLAnchorElement {
  link.href = "#";
  link.title = `Go to line ${location.range.start.line + 1}`;
  link.onclick = (click) => {
    // The editor's own handler would scroll to the top.
    click.stopPropagation();
    click.preventDefault();
    extension.open(location);
  };
  return link;
}

byId("save", HTMLElement).addEventListener("click", () => {
  extension.act({ type: "save" });
});
extension.listen((content) => {
  byId("notice", HTMLElement).textContent = content.type === "notice" ? content.text : "";
  byId("preview", HTMLElement).hidden = content.type === "notice";
  if (content.type === "preview") {
    if (content.form !== shownForm) {
      shownForm = content.form;
      form.reset(content.values);
    }
    show(content.preview);
    form.update(content.preview);
  }
});
