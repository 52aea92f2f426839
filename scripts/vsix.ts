import { createVSIX } from '@vscode/vsce';
import { statSync } from 'node:fs';
import { projectRoot, vsixPath } from './paths.mjs';

/** Small enough to install in a moment over a remote connection. */
const MAX_VSIX_BYTES = 6_000_000;

/** vsce runs the build, and takes its other options from package.json. */
export async function packageVsix(): Promise<void> {
  await createVSIX({
    cwd: projectRoot,
    packagePath: vsixPath,
    // The Marketplace needs absolute links, and a release says where the README's relative ones lead.
    baseContentUrl: process.env.README_LINKS_URL,
    baseImagesUrl: process.env.README_IMAGES_URL,
    // The scan for secrets takes several times as long as all the rest, so only a release pays for it.
    allowPackageAllSecrets: !process.env.README_LINKS_URL,
    allowPackageEnvFile: !process.env.README_LINKS_URL,
  });
  const { size } = statSync(vsixPath);
  if (size > MAX_VSIX_BYTES) throw new Error(`muster.vsix has ${size} bytes; the limit is ${MAX_VSIX_BYTES}.`);
}
