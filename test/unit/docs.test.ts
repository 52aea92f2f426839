import assert from 'node:assert/strict';
import { existsSync, globSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import manifest from '../../package.json';
import { projectRoot } from '../../scripts/paths.mjs';

const read = (file) => readFileSync(join(projectRoot, file), 'utf8');
const pages = globSync(['README.md', 'CHANGELOG.md', 'docs/*.md'], { cwd: projectRoot });
/** What a pattern's group matches in all pages, each with its page. */
const everyMatch = (pattern) =>
  pages.flatMap((page) => [...read(page).matchAll(pattern)].map(([, found]) => [page, found.replace(/\s+/g, ' ')]));
const anchorsOf = (file) =>
  [...read(file).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

describe('the docs', () => {
  const { commands, configuration } = manifest.contributes;
  const settings = Object.keys(configuration.properties);

  it('link only to files and headings that exist', () => {
    const broken = everyMatch(/\]\((?!https:)([^)`]+)\)/g).filter(([page, link]) => {
      const [path, anchor] = link.split('#');
      const file = path ? join(dirname(page), path) : page;
      return !existsSync(join(projectRoot, file)) || (anchor && !anchorsOf(file).includes(anchor));
    });
    assert.deepEqual(broken, []);
  });

  it('name only settings and commands that exist, and every setting', () => {
    const ids = [...settings, ...commands.map(({ command }) => command), 'muster.vsix'];
    const named = everyMatch(/[`"](muster\.[\w.]*\w)/g);
    const titles = commands.map(({ title }) => title.replace('…', ''));
    assert.deepEqual(
      [
        ...named.filter(([, id]) => !ids.includes(id)),
        ...everyMatch(/\*\*Muster: ([^*…]+)/g).filter(([, title]) => !titles.includes(title)),
        ...settings.filter((setting) => !named.some(([, id]) => id === setting)),
      ],
      [],
    );
  });
});
