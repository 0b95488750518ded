/** A panel's fixed markup. Nothing from a user's files goes in here: that arrives by message. */

import * as vscode from "vscode";

export interface Page {
  viewType: string;
  title: string;
  /** Of its script and style sheet in `webview/`. */
  name: string;
  body: string;
}

export function markup({ title, name, body }: Page, webview: vscode.Webview, assets: vscode.Uri): string {
  const nonce = crypto.randomUUID();
  const asset = (file: string) => webview.asWebviewUri(vscode.Uri.joinPath(assets, file)).toString();
  return `<!DOCTYPE html>
<html lang="en">
<head>
  <meta charset="UTF-8">
  <meta http-equiv="Content-Security-Policy"
        content="default-src 'none'; base-uri 'none'; form-action 'none'; style-src ${webview.cspSource}; script-src 'nonce-${nonce}'">
  <title>${title}</title>
  <link rel="stylesheet" href="${asset(`${name}.css`)}">
</head>
<body>
  ${body}
  <script nonce="${nonce}" src="${asset(`${name}.js`)}"></script>
</body>
</html>`;
}
