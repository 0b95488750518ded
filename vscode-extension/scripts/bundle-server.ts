/** Fills `bundled/libs` with the server and its dependencies, in pure Python, so one `.vsix` suits every platform. */

import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import * as path from "node:path";
import { OLDEST_VERSION } from "../src/python/probe";
import { LIBS, REPOSITORY } from "./folders";

const SOURCES = ["pyproject.toml", "README.md", "LICENSE", "server", "grammar", "docs/__init__.py", "docs/rules.md"];
// parsimonious and PyYAML do without their compiled parts; the others name paths of the building machine.
const UNWANTED = /^(regex|regex-.*\.dist-info|_yaml|yaml[\\/]_yaml\..*|bin)$|\.dist-info[\\/](direct_url\.json|RECORD)$/;
const COMPILED = /\.(so|pyd|dylib|dll)$/;

export function bundleServer(python: string): void {
  rmSync(LIBS, { recursive: true, force: true });
  install(python);
  for (const file of contents().filter((name) => UNWANTED.test(name))) {
    rmSync(path.join(LIBS, file), { recursive: true, force: true });
  }
  const compiled = contents().filter((name) => COMPILED.test(name));
  if (compiled.length > 0) {
    throw new Error(`The bundle must be pure Python, but holds ${compiled.join(", ")}`);
  }
}

function install(python: string): void {
  const pip = (...args: string[]) =>
    execFileSync(python, ["-m", "pip", "--quiet", "--disable-pip-version-check", ...args], { stdio: "inherit" });
  // Built from a copy: in the checkout, setuptools would add whatever an old `build/` folder still holds.
  const copy = mkdtempSync(path.join(tmpdir(), "abl-bundle-"));
  try {
    for (const source of SOURCES) {
      cpSync(path.join(REPOSITORY, source), path.join(copy, source), { recursive: true });
    }
    const wheels = path.join(copy, "wheels");
    pip("wheel", "--no-deps", "--wheel-dir", wheels, copy);
    const wheel = readdirSync(wheels).map((name) => path.join(wheels, name));
    pip(
      "install",
      "--target",
      LIBS,
      "--no-compile",
      "--only-binary=:all:",
      "--python-version",
      OLDEST_VERSION,
      ...wheel,
    );
  } finally {
    rmSync(copy, { recursive: true, force: true });
  }
}

function contents(): string[] {
  return readdirSync(LIBS, { recursive: true, encoding: "utf8" });
}
