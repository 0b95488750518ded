import assert from "node:assert/strict";
import { test } from "node:test";
import { Mounts } from "../src/wasm/mounts";

const FOLDERS = ["file:///c%3A/work", "vscode-vfs://github%2B7b/shop/agents", "memfs:/shop?ref%3Dmain", "file://nas/share"];
const mounts = new Mounts(FOLDERS);

test("every file system of the workspace looks like a disk to the server, and comes back as it was", () => {
  for (const [editors, servers] of [
    ["file:///c%3A/work/a.abl", "file:///c%3A/work/a.abl"],
    ["vscode-vfs://github%2B7b/shop/project.json", "file:///.mount-0/shop/project.json"],
    ["memfs:/shop/a%20$&.abl?ref%3Dmain", "file:///.mount-1/shop/a%20$&.abl"],
    ["file://nas/share/a.abl", "file:///.mount-2/share/a.abl"],
  ] as const) {
    assert.equal(mounts.toServer(editors), servers);
    assert.equal(mounts.toEditor(servers), editors);
  }
});

test("an untitled file and another revision stay outside", () => {
  for (const uri of ["untitled:Untitled-1", "git:/work/a.abl?HEAD", "memfs:/shop/a.abl?ref%3Dold"]) {
    assert.equal(mounts.toServer(uri), uri);
    assert.equal(mounts.toEditor(uri), uri);
  }
});

test("the top of a file system or a drive ends in a slash", () => {
  assert.equal(mounts.toEditor("file:///.mount-0"), "vscode-vfs://github%2B7b/");
  assert.equal(mounts.toEditor("file:///c%3A"), "file:///c%3A/");
});

test("URIs change in edits and in a command's arguments, and a user's text does not", () => {
  const message = (uri: string) => ({
    files: [{ oldUri: uri, newUri: uri }],
    command: { arguments: [{ uri, line: 1 }] },
    edit: { textDocument: { uri }, edits: [{ newText: "memfs:/a?ref%3Dmain" }, { newText: "file:///.mount-1/a" }] },
  });
  const written = mounts.write(message("memfs:/a?ref%3Dmain"));
  assert.deepEqual(JSON.parse(written), message("file:///.mount-1/a"));
  assert.deepEqual(mounts.read(written), message("memfs:/a?ref%3Dmain"));
});
