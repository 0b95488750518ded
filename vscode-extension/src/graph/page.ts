/** The graph's fixed markup. */

import type { Page } from "../panels/page";

export const GRAPH_PAGE: Page = {
  viewType: "abl.agentGraph",
  title: "Agent Graph",
  name: "graph",
  body: `
  <header>
    <button id="back" aria-label="Back to the agents" title="Back to the agents (Escape)" hidden>&larr; Agents</button>
    <h1 id="title"></h1>
    <span id="summary"></span>
    <select id="focus" aria-label="Focus on one agent and its neighbours" hidden></select>
    <button id="zoom-out" aria-label="Zoom out" title="Zoom out (-)">&minus;</button>
    <button id="zoom-in" aria-label="Zoom in" title="Zoom in (+)">+</button>
    <button id="fit" title="Fit all of it in the panel (0)">Fit</button>
  </header>
  <p id="warnings" role="alert"></p>
  <main>
    <p id="notice" role="status">Reading the project&hellip;</p>
    <svg id="canvas" tabindex="0" role="group" aria-label="Graph. Arrow keys pan, plus and minus zoom, 0 fits.">
      <defs>
        ${["handoff", "handoff writes", "delegate", "delegate writes", "jump", "implied"].map(arrow).join("")}
      </defs>
      <g id="scene"></g>
    </svg>
    <div id="card" role="tooltip" hidden></div>
  </main>
  <footer aria-label="Legend">
    <span id="handoff-key">${line("handoff")} handoff</span>
    <span>${line("delegate")} delegate</span>
    <span>${line("handoff writes")} <b class="writes">&#9998; write grant</b></span>
    <span>&#9670; sensitive</span>
  </footer>`,
};

function line(classes: string): string {
  return `<svg class="wire ${classes}" width="32" height="14" aria-hidden="true"><path class="line" d="M1,7H30"/></svg>`;
}

function arrow(classes: string): string {
  return `<marker id="${classes.replace(" ", "-")}-arrow" class="${classes}" markerUnits="userSpaceOnUse"
    markerWidth="14" markerHeight="14" refX="11" refY="7" orient="auto-start-reverse">
    <path d="M3,3L12,7L3,11Z"/></marker>`;
}
