import { randomUUID } from 'node:crypto';
import { html } from 'hono/html';
import { renderSVG } from 'uqr';
import * as vscode from 'vscode';
import { CODE_MINUTES } from '../../api/access';
import type { Disposable } from '../../core/lifecycle';
import { tabIcon } from '../tab-icon';

/** The margin, in modules, that the QR standard asks for. */
const QUIET_ZONE = 4;

/** Shows a link as a QR code. The link and its tab end together. */
export function showCodePanel(link: Disposable & { url: URL }, warning?: string): void {
  const panel = vscode.window.createWebviewPanel('muster.dashboardCode', 'Dashboard QR Code', vscode.ViewColumn.Active);
  panel.iconPath = tabIcon();
  const expiry = setTimeout(() => panel.dispose(), CODE_MINUTES * 60_000);
  panel.onDidDispose(() => {
    clearTimeout(expiry);
    link.dispose();
  });
  const image = Buffer.from(renderSVG(link.url.href, { border: QUIET_ZONE, ecc: 'M' })).toString('base64');
  const nonce = randomUUID();
  panel.webview.html = String(
    html`<!doctype html>
      <html lang="en">
        <head>
          <meta charset="utf-8" />
          <meta
            http-equiv="Content-Security-Policy"
            content="default-src 'none'; img-src data:; style-src 'nonce-${nonce}'"
          />
          <title>Dashboard QR Code</title>
          <style nonce="${nonce}">
            main {
              max-width: 420px;
              margin: 6vh auto;
              text-align: center;
              line-height: 1.5;
            }
            img {
              width: min(300px, 100%);
              border-radius: 8px;
            }
            code {
              overflow-wrap: anywhere;
              user-select: all;
            }
          </style>
        </head>
        <body>
          <main>
            <h1>Scan with your phone</h1>
            <img src="data:image/svg+xml;base64,${image}" alt="A QR code of the link below" />
            ${warning && html`<p><strong>${warning}</strong></p>`}
            <p>
              It signs one browser in, within ${CODE_MINUTES} minutes and while this tab is open. Whoever uses it can
              run agents on this machine.
            </p>
            <p><code>${link.url.href}</code></p>
          </main>
        </body>
      </html>`,
  );
}
