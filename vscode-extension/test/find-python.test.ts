import assert from "node:assert/strict";
import * as path from "node:path";
import { test, type TestContext } from "node:test";
import type { Surroundings } from "../src/python/candidates";
import { findPython } from "../src/python/find";
import { probe } from "../src/python/probe";
import { scratch } from "./scratch";

const script = (body: string) => `#!/bin/sh\n${body}\n`;
const answer = (minor: number) => String.raw`echo "[3, ${minor}, \"$0\"]"`;
const python = (minor: number) => script(answer(minor));

type Choices = Partial<Surroundings> & { chosenByExtension?: string };

/** The program found, or the remedy, on a machine with `work/.venv`, `first` and `second` on PATH. */
async function search(context: TestContext, programs: Record<string, string>, choices: Choices = {}): Promise<string> {
  const root = scratch(context, programs);
  const surroundings: Surroundings = {
    setting: "",
    pythonExtensionChoice: () =>
      Promise.resolve(choices.chosenByExtension && path.join(root, choices.chosenByExtension)),
    searchPath: ["work/.venv", "first", "second"].map((folder) => path.join(root, folder)).join(path.delimiter),
    workspaceFolders: [path.join(root, "work")],
    trusted: true,
    home: path.join(root, "home"),
    windows: false,
    ...choices,
  };
  const result = await findPython(surroundings, () => undefined);
  return "remedy" in result ? result.remedy : path.relative(root, result.executable);
}

test("prefers the setting, then the Python extension's choice, then PATH", async (context) => {
  const programs = { "home/python": python(11), "chosen/python": python(12), "first/python3": python(13) };
  const chosenByExtension = "chosen/python";
  assert.equal(await search(context, programs, { setting: "~/python", chosenByExtension }), "home/python");
  assert.equal(await search(context, programs, { chosenByExtension }), "chosen/python");
  assert.equal(await search(context, programs), "first/python3");
});

test("passes over old and broken programs", async (context) => {
  const programs = {
    "chosen/python": python(10),
    "first/python3": script("exit 1"),
    "first/python": script("echo hello"),
    "second/python3": python(11),
  };
  assert.equal(await search(context, programs, { chosenByExtension: "chosen/python" }), "second/python3");
});

test("tries versioned names, newest first", async (context) => {
  const programs = { "first/python3": python(9), "first/python3.11": python(11), "first/python3.14": python(14) };
  assert.equal(await search(context, { ...programs, "first/python3.15-config": python(15) }), "first/python3.14");
});

test("asks the Windows launcher for Python 3", async (context) => {
  const programs = { "first/py.exe": script(`[ "$1" = -3 ] && ${answer(12)}`) };
  assert.equal(await search(context, programs, { windows: true }), "first/py.exe");
});

test("the setting may be a command or a path in the workspace", async (context) => {
  const programs = { "work/env/python": python(12), "second/pypy3": python(11) };
  assert.equal(await search(context, programs, { setting: "pypy3" }), "second/pypy3");
  assert.equal(await search(context, programs, { setting: "env/python" }), "work/env/python");
  assert.equal(await search(context, programs, { setting: "${workspaceFolder}/env/python" }), "work/env/python");
});

test("a wrong setting is reported, not worked around", async (context) => {
  const programs = { "home/python": python(9), "first/python3": python(12) };
  assert.match(
    await search(context, programs, { setting: "~/python" }),
    /"~\/python" is Python 3\.9\. Change or clear/,
  );
  assert.match(await search(context, programs, { setting: "~/absent" }), /"~\/absent" does not exist/);
  assert.match(await search(context, programs, { setting: "absent" }), /"absent" was not found/);
});

test("says what to do when there is none", async (context) => {
  assert.equal(
    await search(context, { "first/python3": python(10) }),
    "ABL needs Python 3.11 or newer and found none. Install it, or name it in the abl.python setting.",
  );
});

test("an untrusted workspace has no say", async (context) => {
  const programs = { "work/.venv/python3": python(12), "chosen/python": python(12), "first/python3": python(11) };
  assert.equal(await search(context, programs), "work/.venv/python3");
  assert.equal(
    await search(context, programs, { trusted: false, chosenByExtension: "chosen/python" }),
    "first/python3",
  );
  assert.match(await search(context, programs, { trusted: false, setting: ".venv/python3" }), /trust the workspace/);
});

test("gives up on a program that hangs", async (context) => {
  const program = path.join(scratch(context, { python: script("exec sleep 60") }), "python");
  assert.deepEqual(await probe({ program, args: [] }, 100), { problem: "did not answer in time" });
});

test("understands a real Python's answer", async () => {
  assert.ok("executable" in (await probe({ program: process.env.PYTHON ?? "python3", args: [] })));
});
