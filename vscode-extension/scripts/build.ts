/** Writes `dist/`: the extension, its panels' pages, the grammar, and the licences of what is bundled in them. */

import { buildSync } from "esbuild";
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import * as path from "node:path";
import { grammar } from "../syntaxes/grammar";
import { EXTENSION } from "./folders";

const dist = path.join(EXTENSION, "dist");
const shared = { absWorkingDir: EXTENSION, bundle: true, minify: true, metafile: true } as const;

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
  buildSync({
    ...shared,
    entryPoints: ["src/extension.ts"],
    outdir: dist,
    platform: "node",
    target: "node20",
    external: ["vscode"],
  }),
  buildSync({
    ...shared,
    entryPoints: ["webview/graph.ts", "webview/graph.css", "webview/preview.ts", "webview/preview.css"],
    outdir: path.join(dist, "webview"),
    target: "chrome122",
  }),
];
writeFileSync(path.join(dist, "agent-abl.tmLanguage.json"), JSON.stringify(grammar));

const packages = bundles
  .flatMap(({ metafile }) => Object.keys(metafile.inputs))
  .flatMap((input) => /.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(input) ?? []);
writeFileSync(path.join(dist, "third-party-licences.txt"), [...new Set(packages)].map(licenceOf).join("\n\n-----\n\n"));
