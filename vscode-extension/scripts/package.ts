/** Writes the `.vsix` into the repository's `dist/`. */

import { createVSIX } from "@vscode/vsce";
import { copyFileSync, mkdirSync } from "node:fs";
import * as path from "node:path";
import manifest from "../package.json";
import { bundleServer } from "./bundle-server";
import { EXTENSION, REPOSITORY } from "./folders";

const dist = path.join(REPOSITORY, "dist");

bundleServer(process.env.PYTHON ?? "python3");
copyFileSync(path.join(REPOSITORY, "LICENSE"), path.join(EXTENSION, "LICENSE"));
mkdirSync(dist, { recursive: true });
void createVSIX({
  cwd: EXTENSION,
  packagePath: path.join(dist, `${manifest.name}-${manifest.version}.vsix`),
  dependencies: false,
  allowMissingRepository: true,
});
