// Bundles the extension, its child programs and its pages. Entry points are found by their names.
import * as esbuild from 'esbuild';
import { chmodSync, cpSync, globSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { packProviders } from '../src/catalog/pack';
import { licenceNotices } from './notices';
import { projectRoot } from './paths.mjs';

export const dist = join(projectRoot, 'dist');

const ENTRY = 'src/extension.ts';

const find = (pattern: string) => globSync(pattern, { cwd: projectRoot });

const common = {
  absWorkingDir: projectRoot,
  bundle: true,
  minify: true,
  metafile: true,
  legalComments: 'none', // THIRD-PARTY-NOTICES.txt holds the licences.
  logLevel: 'warning',
} satisfies esbuild.BuildOptions;

export const nodeOptions = {
  ...common,
  platform: 'node',
  target: 'node22',
  format: 'cjs',
  external: ['vscode', 'node-pty', 'bufferutil', 'utf-8-validate'],
  // Its main file is UMD, whose inner requires a bundler cannot follow.
  alias: { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' },
  inject: [join(projectRoot, 'scripts/import-meta-url.mjs')],
  define: { 'import.meta.url': 'importMetaUrl' },
} satisfies esbuild.BuildOptions;

function byName(files: string[], nameOf: (file: string) => string): Record<string, string> {
  const named: Record<string, string> = {};
  for (const file of files) {
    const name = nameOf(file);
    if (named[name]) throw new Error(`${file} and ${named[name]} would both be bundled as ${name}.js`);
    named[name] = file;
  }
  return named;
}

/** Workers and child programs: each `<name>.entry.ts` becomes a self-contained `dist/<name>.js`. */
export const programs = () => byName(find('src/**/*.entry.ts'), (file) => basename(file, '.entry.ts'));

const pages = () => byName(find('webview-ui/*/main.tsx'), (file) => basename(dirname(file)));

/**
 * esbuild makes a file for each set of lazy parts that share some code, and activation would open dozens.
 * When every part depends on all that activation loads, that is one file.
 */
async function oneStartupFile(): Promise<esbuild.Plugin> {
  const { metafile } = await esbuild.build({
    ...nodeOptions,
    entryPoints: [ENTRY],
    packages: 'external',
    write: false,
  });
  const atStartup = new Set([ENTRY]);
  for (const file of atStartup) {
    for (const { path, kind } of metafile.inputs[file]?.imports ?? [])
      if (kind === 'import-statement') atStartup.add(path);
  }
  const imports = Object.values(metafile.inputs).flatMap((input) => input.imports);
  const lazy = imports.filter(({ kind, path }) => kind === 'dynamic-import' && !atStartup.has(path));
  const parts = new Set(lazy.map(({ path }) => join(projectRoot, path)));
  const load = ({ path }: esbuild.OnLoadArgs): esbuild.OnLoadResult | undefined =>
    parts.has(path)
      ? { loader: 'ts', contents: `${readFileSync(path, 'utf8')}\nimport ${JSON.stringify(join(projectRoot, ENTRY))};` }
      : undefined;
  return { name: 'one-startup-file', setup: (build) => build.onLoad({ filter: /\.ts$/ }, load) };
}

/** As an import, the whole API would be copied for each file that uses it, which took a fifth of activation. */
const withPlainVscode = (code: string) =>
  code.replace(/import ?\* ?as ([\w$]+) from ?"vscode"/g, 'const $1 = require("vscode")');

/**
 * Code behind `await import()` gets files of its own, so that activation does not even parse it.
 * esbuild splits only ES modules and VS Code loads CommonJS, so each part is converted afterwards.
 */
async function bundleExtension(sourcemap: 'inline' | false) {
  const result = await esbuild.build({
    ...nodeOptions,
    entryPoints: [ENTRY],
    plugins: [await oneStartupFile()],
    outdir: dist,
    format: 'esm',
    splitting: true,
    chunkNames: 'part-[hash]',
    // vsce takes a hundred .js files for an extension that was never bundled. These load one feature at a time.
    outExtension: { '.js': '.cjs' },
    sourcemap,
    write: false,
  });
  await Promise.all(
    result.outputFiles.map(async ({ path, text }) => {
      const { code } = await esbuild.transform(withPlainVscode(text), {
        platform: 'node',
        target: nodeOptions.target,
        format: 'cjs',
        supported: { 'dynamic-import': false },
        minify: true,
        sourcemap,
      });
      writeFileSync(path, code);
    }),
  );
  return result.metafile;
}

/**
 * Each page is one file, since a webview pays a trip through the editor for every other.
 * What a page loads with `await import()` is bundled on its own, so it can share no state with the page.
 */
async function bundlePages(sourcemap: 'inline' | false, entryPoints = pages()): Promise<esbuild.Metafile[]> {
  const lazy: string[] = [];
  const lazyName = (file: string) => `lazy-${basename(file)}`;
  const setAside = ({ kind, path, resolveDir }: esbuild.OnResolveArgs) => {
    if (kind !== 'dynamic-import') return undefined;
    lazy.push(join(resolveDir, path));
    return { path: `./${lazyName(path)}.js`, external: true };
  };
  const { metafile } = await esbuild.build({
    ...common,
    entryPoints,
    plugins: [{ name: 'lazy-files', setup: (build) => build.onResolve({ filter: /^\./ }, setAside) }],
    outdir: join(dist, 'webview'),
    target: 'es2023',
    format: 'esm',
    loader: { '.ttf': 'file', '.woff': 'file', '.woff2': 'file', '.png': 'file', '.svg': 'file' },
    sourcemap,
  });
  const others = byName([...new Set(lazy)], lazyName);
  return [metafile, ...(lazy.length ? await bundlePages(sourcemap, others) : [])];
}

/** node-pty loads native code and starts helpers by path, so it is copied, not bundled. */
export function copyNodePty(): void {
  const from = join(projectRoot, 'node_modules/node-pty');
  const to = join(dist, 'node_modules/node-pty');
  const filter = (path: string) => !/\.(pdb|map|test\.js)$/.test(path);
  for (const part of ['package.json', 'lib', 'prebuilds']) {
    cpSync(join(from, part), join(to, part), { recursive: true, filter });
  }
  for (const helper of globSync('prebuilds/*/spawn-helper', { cwd: to })) chmodSync(join(to, helper), 0o755);
}

export async function bundleAll({ debug = false } = {}): Promise<void> {
  const sourcemap = debug && 'inline';
  rmSync(dist, { recursive: true, force: true });
  mkdirSync(dist);
  const metafiles = await Promise.all([
    bundleExtension(sourcemap),
    esbuild
      .build({ ...nodeOptions, entryPoints: programs(), outdir: dist, sourcemap })
      .then(({ metafile }) => metafile),
    bundlePages(sourcemap),
  ]);
  copyNodePty();
  writeFileSync(join(dist, 'providers.json'), await packProviders(join(projectRoot, 'providers')));
  const inputs = metafiles.flat().flatMap(({ inputs }) => Object.keys(inputs));
  inputs.push(relative(projectRoot, require.resolve('node-pty')));
  writeFileSync(join(dist, 'THIRD-PARTY-NOTICES.txt'), licenceNotices(inputs.map((file) => join(projectRoot, file))));
}
