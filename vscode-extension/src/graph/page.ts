/** The graph's fixed markup. Nothing from a user's files goes in here: that arrives by message. */

import { randomUUID } from "node:crypto";
import * as vscode from "vscode";

export function graphPage(webview: vscode.Webview, assets: vscode.Uri): string {
  const nonce = randomUUID();
  const asset = (name: string) => webview.asWebviewUri(vscode.Uri.joinPath(assets, name)).toString();
  const line = (classes: string) =>
    `<svg class="wire ${classes}" width="32" height="14" aria-hidden="true"><path class="line" d="M1,7H30"/></svg>`;
  return `<!DOCTYPE html>
<html lang="en">
<head>
  <meta charset="UTF-8">
  <meta http-equiv="Content-Security-Policy"
        content="default-src 'none'; base-uri 'none'; form-action 'none'; style-src ${webview.cspSource}; script-src 'nonce-${nonce}'">
  <title>Agent Graph</title>
  <link rel="stylesheet" href="${asset("graph.css")}">
</head>
<body>
  <header>
    <h1 id="project"></h1>
    <span id="summary"></span>
    <button id="zoom-out" aria-label="Zoom out" title="Zoom out (-)">&minus;</button>
    <button id="zoom-in" aria-label="Zoom in" title="Zoom in (+)">+</button>
    <button id="fit" title="Fit to the window (0)">Fit</button>
  </header>
  <main>
    <p id="notice" role="status">Reading the project&hellip;</p>
    <svg id="canvas" tabindex="0" role="group" aria-label="Agent graph. Arrow keys pan, plus and minus zoom, 0 fits.">
      <defs>
        ${arrow("handoff")}${arrow("handoff writes")}${arrow("delegate")}${arrow("delegate writes")}
      </defs>
      <g id="scene"></g>
    </svg>
  </main>
  <footer aria-label="Legend">
    <span>${line("handoff")} handoff</span>
    <span>${line("delegate")} delegate</span>
    <span>${line("handoff writes")} <b class="writes">&#9998; write grant</b></span>
    <span>&#9670; sensitive</span>
  </footer>
  <script nonce="${nonce}" src="${asset("graph.js")}"></script>
</body>
</html>`;
}

function arrow(classes: string): string {
  return `<marker id="${classes.replace(" ", "-")}-arrow" class="${classes}" markerUnits="userSpaceOnUse"
    markerWidth="14" markerHeight="14" refX="11" refY="7" orient="auto"><path d="M3,3L12,7L3,11Z"/></marker>`;
}
