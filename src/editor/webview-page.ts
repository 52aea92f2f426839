import * as vscode from 'vscode';

/** Loads `webview-ui/<page>` into a webview. The page gets the extension's own files and inline images, and nothing else. */
export function webviewPage(webview: vscode.Webview, extensionUri: vscode.Uri, page: string): void {
  const root = vscode.Uri.joinPath(extensionUri, 'dist', 'webview');
  const file = (suffix: string) => webview.asWebviewUri(vscode.Uri.joinPath(root, page + suffix)).toString();
  const own = webview.cspSource;
  webview.options = { enableScripts: true, enableForms: true, localResourceRoots: [root] };
  webview.html = `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src ${own}; style-src ${own}; font-src ${own}; img-src data:; media-src data:; form-action 'none'; base-uri 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Muster</title>
<link rel="stylesheet" href="${file('.css')}">
<script type="module" src="${file('.js')}"></script>
</head>
<body></body>
</html>`;
}
