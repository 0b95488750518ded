"""A workspace whose files only the editor can reach, as those of a repository that is read in a browser."""

import json
from pathlib import Path

_MANIFEST = {
    "name": "virtual-files",
    "publisher": "test",
    "version": "1.0.0",
    "engines": {"vscode": "^1.91.0"},
    "main": "provider.js",
    "activationEvents": ["onFileSystem:virtual"],
}
# It serves a folder of the disk, under paths that the disk does not have.
_PROVIDER = """
const vscode = require("vscode");
const { fs } = vscode.workspace;
const onDisk = (uri) => vscode.Uri.file(FOLDER + uri.path);
const changes = new vscode.EventEmitter();
const provider = {
  onDidChangeFile: changes.event,
  watch: () => new vscode.Disposable(() => {}),
  stat: (uri) => fs.stat(onDisk(uri)),
  readDirectory: (uri) => fs.readDirectory(onDisk(uri)),
  readFile: (uri) => fs.readFile(onDisk(uri)),
  createDirectory: (uri) => fs.createDirectory(onDisk(uri)),
  delete: (uri, options) => fs.delete(onDisk(uri), options),
  rename: (from, to, options) => fs.rename(onDisk(from), onDisk(to), options),
  async writeFile(uri, content) {
    await fs.writeFile(onDisk(uri), content);
    changes.fire([{ type: vscode.FileChangeType.Changed, uri }]);
  },
};
exports.activate = () => vscode.workspace.registerFileSystemProvider("virtual", provider, { isCaseSensitive: true });
"""


def virtual_workspace(folder: Path, extensions: Path) -> Path:
    """Adds the provider to a folder of extensions, and gives the file of a workspace that shows `folder` through it."""
    provider = extensions / "test.virtual-files-1.0.0"
    provider.mkdir(parents=True)
    (provider / "package.json").write_text(json.dumps(_MANIFEST), encoding="utf-8")
    (provider / "provider.js").write_text(_PROVIDER.replace("FOLDER", json.dumps(str(folder.parent))), encoding="utf-8")
    workspace = folder.parent / "virtual.code-workspace"
    workspace.write_text(json.dumps({"folders": [{"uri": f"virtual://repository/{folder.name}"}]}), encoding="utf-8")
    return workspace
