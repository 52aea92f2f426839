// The ways in which a provider can be installed or updated on this machine, best first.
import { compare, valid } from 'semver';
import type { Way } from '../../core/state';
import { findExecutable } from '../../system/executables';
import type { Catalog } from '../catalog';
import { matcher } from '../environment';
import { commandLine, describeInstall, installCommands } from '../install-commands';
import { agentFolder, type Installed } from '../installed';
import type { Env, Provider } from '../provider';
import { registryTarget } from '../registry';
import { canDrive, usesAdapter } from '../resolver';
import { fillWithAdapter, readAdapterLock } from './adapter';
import { fillWithBinary, fillWithNpm, fillWithUv } from './distributions';
import { installCopy, type Job } from './job';
import { runOwnCommand } from './own-command';

/** What package managers need beyond an agent's own environment, their credentials included. */
const isForInstallers = matcher(['NPM_*', 'NODE_AUTH_TOKEN', 'BUN_*', 'UV_*', 'PIP_*', 'HOMEBREW_*']);

export interface Plan {
  /** Such as "ACP registry, with npm". */
  label: string;
  /** Exactly what would be fetched and run, for the user to agree to. */
  shown: string;
  /** Of a copy that Muster keeps. */
  version?: string;
  /** It is what the provider's folder pins, so the click that asked for it is consent enough. */
  pinned?: boolean;
  /** A tool that it needs and that is not on PATH. */
  missing?: string;
  /** A download page, for a plan that cannot be run. */
  page?: string;
  /** `elevate` is the user's answer to `NeedsElevation`. */
  run?(job: Job, elevate?: boolean): Promise<void>;
}

async function installerEnv(catalog: Catalog, provider: Provider): Promise<Env> {
  const launcher = await catalog.launcher();
  const [login, { env }] = await Promise.all([launcher.loginEnv(), launcher.lookup(provider)]);
  return { ...Object.fromEntries(Object.entries(login).filter(([name]) => isForInstallers(name))), ...env };
}

async function adapterPlans(catalog: Catalog, provider: Provider): Promise<Plan[]> {
  const lock = await readAdapterLock(provider);
  if (!lock) return [];
  const run = async (job: Job) => {
    const launcher = await catalog.launcher();
    const [env, agent] = await Promise.all([launcher.loginEnv(), launcher.locate(provider)]);
    const install = { provider, lock, env, hasAgent: canDrive(agent, catalog.platform) };
    await installCopy(catalog.options.home, provider.id, job, (folder) => fillWithAdapter(folder, install, job));
  };
  const shown = `${provider.manifest.adapter?.package}@${lock.version}`;
  return [{ label: 'The ACP adapter', shown, version: lock.version, pinned: true, run }];
}

async function registryPlans(catalog: Catalog, provider: Provider, env: Env): Promise<Plan[]> {
  const entry = await catalog.registryEntry(provider);
  if (!entry) return [];
  const { version, distribution } = entry;
  const { platform, options } = catalog;
  const plan = (
    label: string,
    source: string,
    { args, env }: Pick<Installed, 'args' | 'env'>,
    fill: (folder: string, job: Job) => Promise<string>,
  ): Plan => ({
    label,
    version,
    shown: [
      source,
      `Into: ${agentFolder(options.home, provider.id)}`,
      ...(args.length ? [`Started with: ${commandLine(args)}`] : []),
      ...Object.entries(env).map(([name, value]) => `Sets: ${commandLine([`${name}=${value}`])}`),
    ].join('\n'),
    run: (job) =>
      installCopy(options.home, provider.id, job, async (folder) => ({
        version,
        args,
        env,
        program: await fill(folder, job),
      })),
  });

  const plans: Plan[] = [];
  const binary = distribution.binary?.[registryTarget(platform, process.arch)];
  if (binary) {
    const checksum = binary.sha256 ? `SHA-256: ${binary.sha256}` : 'The registry gives no checksum for it.';
    const source = `Download: ${binary.archive}\n${checksum}\nProgram: ${binary.cmd}`;
    plans.push(
      plan('ACP registry, as a download', source, binary, (folder, job) => fillWithBinary(folder, binary, job)),
    );
  }
  const preferred = [provider.starts.chat?.command ?? [], provider.manifest.binaries ?? []].flat();
  const packaged = [
    ['npm', distribution.npx, fillWithNpm],
    ['uv', distribution.uvx, fillWithUv],
  ] as const;
  for (const [name, spec, fill] of packaged) {
    if (!spec) continue;
    const tool = await findExecutable(name, env);
    const install = { tool: tool ?? name, spec: spec.package, preferred, env, platform };
    const source = `Package: ${spec.package}, with ${name}`;
    const made = plan(`ACP registry, with ${name}`, source, spec, (folder, job) => fill(folder, install, job));
    plans.push({ ...made, missing: tool ? undefined : name });
  }
  return plans;
}

function ownPlans({ platform }: Catalog, provider: Provider, env: Env): Promise<Plan[]> {
  const plans = installCommands(provider.manifest, platform).map(async (install): Promise<Plan> => {
    const shown = describeInstall(install);
    const [name, ...args] = install.command ?? [];
    if (!name) return { label: install.page ? 'Its download page' : 'Its instructions', shown, page: install.page };
    const tool = await findExecutable(name, env);
    const own = { command: [tool ?? name, ...args], elevation: install.elevation, env, platform };
    return {
      label: 'Its own installer',
      shown: install.elevation === 'always' && platform !== 'win32' ? `sudo ${shown}` : shown,
      missing: tool ? undefined : name,
      run: (job, elevate) => runOwnCommand(own, job, elevate),
    };
  });
  return Promise.all(plans);
}

/** Plans for a copy under `agents/`. An adapter that the folder pins is never taken from the registry. */
async function copyPlans(catalog: Catalog, provider: Provider, env: Env): Promise<Plan[]> {
  return provider.manifest.adapter ? adapterPlans(catalog, provider) : registryPlans(catalog, provider, env);
}

export async function installPlans(catalog: Catalog, provider: Provider, way: Way): Promise<Plan[]> {
  const env = await installerEnv(catalog, provider);
  // An adapter is of no use in a terminal.
  const copies = way !== 'chat' && usesAdapter(provider) ? [] : await copyPlans(catalog, provider, env);
  const plans = [...copies, ...(await ownPlans(catalog, provider, env))];
  const rank = ({ run, missing }: Plan) => (missing ? 2 : run ? 0 : 1);
  return plans.sort((a, b) => rank(a) - rank(b));
}

const isNewer = (offered: string, installed: string) =>
  valid(offered) && valid(installed) ? compare(offered, installed) > 0 : offered !== installed;

/** A newer copy in place of Muster's own. */
export async function copyUpdate(catalog: Catalog, provider: Provider, installed: string): Promise<Plan | undefined> {
  const plans = await copyPlans(catalog, provider, await installerEnv(catalog, provider));
  return plans.find(({ version = installed, missing }) => !missing && isNewer(version, installed));
}

/** The selected program's own update command. */
export async function selfUpdate(catalog: Catalog, provider: Provider): Promise<Plan | undefined> {
  const { update } = provider.manifest;
  const program = update && (await catalog.locate(provider.id));
  if (!program) return undefined;
  const own = {
    command: [program, ...update.args],
    env: await installerEnv(catalog, provider),
    platform: catalog.platform,
  };
  return { label: 'Its own updater', shown: commandLine(own.command), run: (job) => runOwnCommand(own, job) };
}
