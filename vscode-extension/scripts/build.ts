/** Writes `dist/`: the extension, its workers and panels' pages, the grammar, and the licences of what is bundled in them. */

import { buildSync } from "esbuild";
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import * as path from "node:path";
import manifest from "../package.json";
import { grammar } from "../syntaxes/grammar";
import { EXTENSION, RUNTIME } from "./folders";

const dist = path.join(EXTENSION, "dist");
const shared = { absWorkingDir: EXTENSION, bundle: true, minify: true, metafile: true, loader: { ".py": "text" } } as const;
const forNode = { ...shared, platform: "node", target: "node20" } as const;
const forBrowsers = { ...shared, target: "chrome122" } as const;
// Pyodide's package holds no licence, so the texts are kept in `licences/`.
const RUNTIME_LICENCES = {
  "pyodide.txt": `Pyodide ${manifest.devDependencies.pyodide}, unchanged. Its source is at https://github.com/pyodide/pyodide.`,
  "python.txt": "Python, which is part of Pyodide. Some of its standard library is included as bytecode only.",
  "pyodide-libraries.txt": "The libraries that are compiled into Pyodide and its Python. SQLite is in the public domain.",
};

function licenceOf(packageFolder: string): string {
  const folder = path.join(EXTENSION, packageFolder);
  const file = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
  if (!file) {
    throw new Error(`${packageFolder} is bundled but has no licence file.`);
  }
  return `${packageFolder.replace(/.*node_modules\//, "")}\n\n${readFileSync(path.join(folder, file), "utf8")}`;
}

rmSync(dist, { recursive: true, force: true });
const bundles = [
  buildSync({ ...forNode, entryPoints: ["src/desktop.ts"], outdir: dist, external: ["vscode"] }),
  buildSync({ ...forBrowsers, entryPoints: ["src/web.ts"], outdir: dist, external: ["vscode"], format: "cjs" }),
  buildSync({ ...forNode, entryPoints: ["worker/node.ts"], outdir: RUNTIME }),
  buildSync({ ...forBrowsers, entryPoints: ["worker/web.ts"], outdir: RUNTIME }),
  buildSync({
    ...forBrowsers,
    entryPoints: ["webview/graph.ts", "webview/graph.css", "webview/preview.ts", "webview/preview.css"],
    outdir: path.join(dist, "webview"),
  }),
];
writeFileSync(path.join(dist, "agent-abl.tmLanguage.json"), JSON.stringify(grammar));

const packages = bundles
  .flatMap(({ metafile }) => Object.keys(metafile.inputs))
  .flatMap((input) => /.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(input) ?? []);
const licences = [
  ...[...new Set(packages)].filter((folder) => folder !== "node_modules/pyodide").map(licenceOf),
  ...Object.entries(RUNTIME_LICENCES).map(
    ([file, title]) => `${title}\n\n${readFileSync(path.join(EXTENSION, "licences", file), "utf8")}`,
  ),
];
writeFileSync(path.join(dist, "third-party-licences.txt"), licences.join("\n\n-----\n\n"));
