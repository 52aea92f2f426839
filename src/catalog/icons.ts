// A provider's picture, as an image that can be shown with no file access and no script.
import { join } from 'node:path';
import { readConfig } from '../system/config-file';
import { isInside } from '../system/paths';
import type { Provider } from './provider';

/** The default themes' icon colours. An image cannot see the theme's own. */
const INK = { light: '#3b3b3b', dark: '#cccccc' };
/** Every icon travels with the picker, which has to open at once. */
const MAX_ICON_BYTES = 64 * 1024;

export type Icon = Record<keyof typeof INK, string>;

function drawn(content: string): string {
  return `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16" font-family="system-ui,sans-serif" text-anchor="middle">${content}</svg>`;
}

const escaped = (text: string) => text.replace(/[<>&]/g, (sign) => `&#${sign.charCodeAt(0)};`);

function monogram(name: string): string {
  const initial = /[\p{L}\p{N}]/u.exec(name)?.[0].toUpperCase() ?? '?';
  return drawn(
    `<rect x=".5" y=".5" width="15" height="15" rx="3.5" fill="none" stroke="currentColor"/><text x="8" y="11.6" font-size="10" font-weight="600" fill="currentColor">${initial}</text>`,
  );
}

/** The text of the .svg that the manifest names. Empty if there is none that can be used. */
export async function iconFile({ folder, manifest: { icon = '' } }: Pick<Provider, 'folder' | 'manifest'>) {
  const file = join(folder, icon);
  if (!/\.svg$/i.test(icon) || !isInside(folder, file)) return '';
  return (await readConfig(file, MAX_ICON_BYTES).catch(() => undefined))?.text ?? '';
}

async function svgOf(provider: Provider): Promise<string> {
  const { icon = '' } = provider.manifest;
  if (/^\p{Extended_Pictographic}/u.test(icon)) {
    return drawn(`<text x="8" y="13" font-size="13" fill="currentColor">${escaped(icon)}</text>`);
  }
  return (provider.svg ?? (await iconFile(provider))) || monogram(provider.name);
}

/** Two `data:` URLs, with `currentColor` set for light and for dark themes. */
export async function iconOf(provider: Provider): Promise<Icon> {
  const svg = await svgOf(provider);
  const inked = (ink: string) =>
    `data:image/svg+xml;base64,${Buffer.from(svg.replace(/currentColor/gi, ink)).toString('base64')}`;
  return { light: inked(INK.light), dark: inked(INK.dark) };
}
