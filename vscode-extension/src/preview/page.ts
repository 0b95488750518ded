import type { Page } from "../panels/page";

export const PREVIEW_PAGE: Page = {
  viewType: "abl.routePreview",
  title: "Route Preview",
  name: "preview",
  body: `<p id="notice" role="status">Reading the project&hellip;</p>
  <div id="preview" hidden>
    <header>
      <h1><a id="route" href="#"></a> <span id="kind"></span></h1>
      <button id="save">Save as Test</button>
    </header>
    <main>
      <dl id="rows"></dl>
      <p id="caveat"></p>
    </main>
    <p id="warnings" aria-live="polite"></p>
    <section id="values" aria-labelledby="values-title">
      <h2 id="values-title">Values <span>such as <code>"text"</code>, <code>42</code>, <code>true</code>,
        or <code>null</code> for none</span></h2>
      <div id="fields"></div>
      <div id="adding">
        <select id="new-store" aria-label="Where the new value is">
          <option value="given">given</option>
          <option value="stored">stored</option>
        </select>
        <input id="new-name" aria-label="Name of another value" placeholder="another name" spellcheck="false">
        <button id="add">Add</button>
      </div>
    </section>
  </div>`,
};
