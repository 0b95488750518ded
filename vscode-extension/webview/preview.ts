/** The preview's page: shows what crosses a route, and reports what is typed and clicked. */

import type { SourceLocation } from "../src/panels/protocol";
import type { Action, Preview, Row, Shown } from "../src/preview/protocol";
import { byId, Extension, html } from "./page";
import { ValueForm } from "./preview-form";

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
    rows.replaceChildren(
      ...linked.flatMap((row, at) => [...(row.label === linked[at - 1]?.label ? [] : [html("dt", "", row.label)]), line(row)]),
    );
    links()[focused]?.focus();
  }
}

function links(): HTMLAnchorElement[] {
  return [...rows.querySelectorAll("a")];
}

function line({ label, text, note, state, assumed, location, origin }: Row & { location: SourceLocation }): HTMLElement {
  const element = html("dd", state ?? "", linkTo(html("a", "text", text), location));
  if (label === "Assumed") {
    element.classList.add("prose");
  } else if (assumed) {
    element.append(" ", html("span", "assumed", "assumed"));
  }
  element.append(" ", origin && note ? linkTo(html("a", "note", note), origin) : html("span", "note", note));
  return element;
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
