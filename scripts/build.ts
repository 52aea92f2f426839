import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { bundleAll, dist } from './bundle';
import { main } from './main';
import { projectRoot } from './paths.mjs';

/** The extension's page cannot reach the repository's files, unless a release says where they are. */
const withoutRelativeLinks = (markdown: string): string =>
  markdown.replace(/(!?)\[([^\]]*)\]\((?!https:)[^)]*\)/g, (_link, isImage, text: string) => (isImage ? '' : text));

main(async () => {
  await bundleAll({ debug: process.argv.includes('--debug') });
  for (const name of ['README', 'CHANGELOG']) {
    const text = readFileSync(join(projectRoot, `${name}.md`), 'utf8');
    writeFileSync(
      join(dist, `${name.toLowerCase()}.md`),
      process.env.README_LINKS_URL ? text : withoutRelativeLinks(text),
    );
  }
});
