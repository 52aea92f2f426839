import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as vscode from 'vscode';

/**
 * Loads `webview-ui/<page>` into a webview. The page gets the extension's own files and inline images, and nothing else.
 * Its script and style travel inside it: fetching them would take about as long again as making the webview.
 */
export function webviewPage(webview: vscode.Webview, extensionUri: vscode.Uri, page: string): void {
  const root = vscode.Uri.joinPath(extensionUri, 'dist', 'webview');
  const read = (suffix: string) => readFileSync(join(root.fsPath, page + suffix), 'utf8');
  // After a "<!--", these letters would make HTML read on past the script's end. They stand only in its literals.
  const script = read('.js').replace(/<(?=script)/gi, '\\x3C');
  const [own, nonce] = [webview.cspSource, randomUUID()];
  webview.options = { enableScripts: true, enableForms: true, localResourceRoots: [root] };
  webview.html = `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'nonce-${nonce}'; style-src 'nonce-${nonce}' ${own}; font-src ${own}; img-src data:; media-src data:; form-action 'none'; base-uri ${own}">
<base href="${webview.asWebviewUri(root).toString()}/">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Muster</title>
<style nonce="${nonce}">${read('.css')}</style>
<script nonce="${nonce}" type="module">${script}
//# sourceURL=muster/dist/webview/${page}.js
</script>
</head>
<body></body>
</html>`;
}
