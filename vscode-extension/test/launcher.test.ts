import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import * as path from "node:path";
import { test } from "node:test";
import { serverArguments, spareBytecodeFolder } from "../src/python/isolation";
import { scratch } from "./scratch";

const REPORTING_SERVER = `
import json, sys
import pygls

def run():
    installed = [folder for folder in sys.path if folder.endswith("-packages")]
    print(json.dumps({"pygls": pygls.ORIGIN, "arguments": sys.argv[1:], "installed": installed}))
    return 7
`;

test("the launcher ignores clashing packages on PYTHONPATH and in the working directory", (context) => {
  const clash = "raise SystemExit('a clashing module was imported')";
  const clashes = ["on-path", "work"].flatMap((folder) =>
    ["pygls", "json", "abl_lsp", "sitecustomize"].map((name) => [`${folder}/${name}.py`, clash] as const),
  );
  const root = scratch(context, {
    "bundled/launcher.py": readFileSync(path.join(__dirname, "../bundled/launcher.py"), "utf8"),
    "bundled/libs/abl_lsp/cli/main.py": REPORTING_SERVER,
    "bundled/libs/pygls.py": "ORIGIN = 'bundled'",
    ...Object.fromEntries(clashes),
  });

  const { status, stdout, stderr } = spawnSync(
    process.env.PYTHON ?? "python3",
    serverArguments(path.join(root, "bundled/launcher.py")),
    { cwd: path.join(root, "work"), env: { ...process.env, PYTHONPATH: path.join(root, "on-path") }, encoding: "utf8" },
  );

  assert.deepEqual({ status, stderr }, { status: 7, stderr: "" });
  assert.deepEqual(JSON.parse(stdout), { pygls: "bundled", arguments: ["serve", "--stdio"], installed: [] });
});

test("bytecode goes to the storage only if the extension's folder cannot be written", async (context) => {
  const root = scratch(context, {
    "bundled/launcher.py": readFileSync(path.join(__dirname, "../bundled/launcher.py"), "utf8"),
    "bundled/libs/abl_lsp/cli/main.py": "def run(): pass",
  });
  const storage = path.join(root, "storage");
  assert.equal(await spareBytecodeFolder(root, storage), undefined);

  const spare = await spareBytecodeFolder(path.join(root, "out-of-reach"), storage);
  spawnSync(process.env.PYTHON ?? "python3", serverArguments(path.join(root, "bundled/launcher.py"), spare));
  assert.ok(readdirSync(storage, { recursive: true, encoding: "utf8" }).some((name) => /main\..*\.pyc$/.test(name)));
});
