// The text of "Muster: Doctor". It holds the names of variables and never their values, so it can go into a bug report.
import pLimit from 'p-limit';
import { HOOK_WORDS, WAY_NAMES, type ProviderRow } from '../core/providers-page';
import type { Catalog } from './catalog';
import { describeProblem, NOT_INSTALLED, type Provider } from './provider';
import { providerDetails, providerRow, providerVersion } from './status';

const LABEL_WIDTH = 11;
const LINE_WIDTH = 100;
/** Each asks a program for its version, and an agent can take hundreds of megabytes to say it. */
const AT_ONCE = 4;

function wrapped(text: string, indent: number): string {
  const lines = text.match(new RegExp(`\\S.{0,${LINE_WIDTH - indent}}(?=\\s|$)|\\S+`, 'g')) ?? [];
  return lines.join(`\n${' '.repeat(indent)}`);
}

const line = (label: string, text: string | false | undefined) =>
  text ? [`  ${label.padEnd(LABEL_WIDTH)}${wrapped(text, LABEL_WIDTH + 2)}`] : [];

async function section(catalog: Catalog, provider: Provider, row: ProviderRow, cwd?: string): Promise<string> {
  const [{ origin, starts, hooks, keys, environment, testedVersions, copy }, found] = await Promise.all([
    providerDetails(catalog, provider, cwd),
    providerVersion(catalog, provider),
  ]);
  const note = found?.untested ? ` (tested with ${testedVersions.join(', ')})` : '';
  const inherited = keys.filter(({ isKey, source }) => isKey && source === 'shell').map(({ name }) => name);
  const stored = keys.filter(({ source }) => source === 'stored').map(({ name }) => name);
  return [
    `${provider.name} (${provider.id}): ${row.status}`,
    ...line('Defined', provider.tier !== 'built-in' && [origin, provider.file].filter(Boolean).join(': ')),
    ...starts.flatMap(({ way, target, fault }) => line(WAY_NAMES[way], target ?? fault)),
    ...line('Version', found ? found.version + note : environment && !copy && 'Unknown'),
    ...line('Copy', copy && `Muster keeps ${copy.version}`),
    ...line(
      'Hooks',
      hooks && [HOOK_WORDS[hooks.state], hooks.problem ?? hooks.files.join(' ')].filter(Boolean).join(': '),
    ),
    ...line(
      'API key',
      inherited[0] && `${inherited.join(', ')} from your shell, which may be billed instead of a subscription`,
    ),
    ...line('Stored', stored.join(' ')),
    ...line('Passed', environment?.passed.join(' ')),
    ...line('Withheld', environment && (environment.withheld.join(' ') || 'Nothing')),
  ].join('\n');
}

export async function doctorReport(catalog: Catalog, cwd?: string): Promise<string> {
  const [providers, problems, launcher] = await Promise.all([
    catalog.providers(),
    catalog.problems(),
    catalog.launcher(),
  ]);
  const all = await Promise.all(
    providers.map(async (provider) => ({ provider, row: await providerRow(catalog, provider) })),
  );
  const present = all.filter(
    ({ row, provider }) => row.status !== NOT_INSTALLED && provider.manifest.category !== 'extension',
  );
  const sections = await pLimit(AT_ONCE).map(present, ({ provider, row }) => section(catalog, provider, row, cwd));
  const absent = all.filter(({ row }) => row.status === NOT_INSTALLED).map(({ row }) => row.id);
  const { PATH = '' } = await launcher.loginEnv();
  const machine = [
    'This machine',
    ...line('System', `${catalog.platform} ${process.arch}, Node ${process.versions.node}`),
    ...line('Data', catalog.options.home),
    ...line('PATH', PATH),
  ];
  const broken = problems.length ? [['Not loaded', ...problems.map(describeProblem)].join('\n  ')] : [];
  return `${[machine.join('\n'), ...broken, ...sections, `${NOT_INSTALLED}\n  ${wrapped(absent.join(' '), 2)}`].join('\n\n')}\n`;
}
