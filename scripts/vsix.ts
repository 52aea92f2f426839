import { createVSIX } from '@vscode/vsce';
import { statSync } from 'node:fs';
import { bundleAll } from './bundle';
import { projectRoot, vsixPath } from './paths.mjs';

/** Small enough to install in a moment over a remote connection. */
const MAX_VSIX_BYTES = 6_000_000;

export async function packageVsix(): Promise<void> {
  await bundleAll();
  await createVSIX({
    cwd: projectRoot,
    packagePath: vsixPath,
    dependencies: false,
    allowMissingRepository: true,
    // The Marketplace needs absolute links, and a release says where the README's relative ones lead.
    rewriteRelativeLinks: Boolean(process.env.README_LINKS_URL),
    baseContentUrl: process.env.README_LINKS_URL,
    baseImagesUrl: process.env.README_IMAGES_URL,
    // The scan for secrets takes several times as long as all the rest, so only a release pays for it.
    allowPackageAllSecrets: !process.env.README_LINKS_URL,
    allowPackageEnvFile: !process.env.README_LINKS_URL,
  });
  const { size } = statSync(vsixPath);
  if (size > MAX_VSIX_BYTES) throw new Error(`muster.vsix has ${size} bytes; the limit is ${MAX_VSIX_BYTES}.`);
}
