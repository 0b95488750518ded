/** Writes the `.vsix` into the repository's `dist/`. */

import { createVSIX } from "@vscode/vsce";
import { copyFileSync, mkdirSync } from "node:fs";
import { homedir } from "node:os";
import * as path from "node:path";
import manifest from "../package.json";
import { findPython } from "../src/python/find";
import { OLDEST_VERSION } from "../src/python/probe";
import { bundleRuntime } from "./bundle-runtime";
import { bundleServer } from "./bundle-server";
import { EXTENSION, REPOSITORY } from "./folders";
import { bundlePictures, PACKAGED_README } from "./pictures";

/** The one that `PYTHON` names, else the one that the extension would find on `PATH`, which on Windows may be `py`. */
async function python(): Promise<string> {
  const search = await findPython(
    {
      setting: process.env.PYTHON ?? "",
      pythonExtensionChoice: () => Promise.resolve(undefined),
      searchPath: process.env.PATH ?? "",
      // A relative path starts where npm was run.
      workspaceFolders: [process.env.INIT_CWD ?? process.cwd()],
      trusted: true,
      home: homedir(),
      windows: process.platform === "win32",
    },
    console.log,
  );
  if ("remedy" in search) {
    throw new Error(`Packaging needs Python ${OLDEST_VERSION} or newer. Put it on PATH, or name it in PYTHON.`);
  }
  return search.executable;
}

async function main(): Promise<void> {
  const dist = path.join(REPOSITORY, "dist");
  bundleServer(await python());
  await bundleRuntime();
  bundlePictures(process.env.PICTURES_URL);
  copyFileSync(path.join(REPOSITORY, "LICENSE"), path.join(EXTENSION, "LICENSE"));
  mkdirSync(dist, { recursive: true });
  await createVSIX({
    cwd: EXTENSION,
    packagePath: path.join(dist, `${manifest.name}-${manifest.version}.vsix`),
    readmePath: PACKAGED_README,
    dependencies: false,
    allowMissingRepository: true,
  });
}

main().catch((error: unknown) => {
  console.error(error instanceof Error ? error.message : error);
  process.exitCode = 1;
});
