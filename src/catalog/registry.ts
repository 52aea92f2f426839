// The ACP registry's format. One bad entry costs only itself.
import { z } from 'zod';
import { check, providerId } from './schema';

const launch = { args: z.array(z.string()).default([]), env: z.record(z.string(), z.string()).default({}) };
/** A name and a version, never an option, a path or a URL. */
const packageSpec = z.object({ package: z.string().regex(/^(@[\w.-]+\/)?\w[\w.-]*((@|==)\w[\w.+-]*)?$/), ...launch });
const binary = z.object({ archive: z.string(), cmd: z.string(), sha256: z.string().optional(), ...launch });

const entrySchema = z.object({
  id: providerId,
  name: z.string().min(1),
  version: z.string(),
  description: z.string().optional(),
  website: z.string().optional(),
  repository: z.string().optional(),
  icon: z.string().optional(),
  distribution: z.object({
    npx: packageSpec.optional().catch(undefined),
    uvx: packageSpec.optional().catch(undefined),
    binary: z.record(z.string(), binary.optional().catch(undefined)).optional(),
  }),
});

export type RegistryEntry = z.infer<typeof entrySchema>;
export type BinarySpec = z.infer<typeof binary>;

/** Throws if `value` is not a registry at all. */
export function registryEntries(value: unknown): RegistryEntry[] {
  const { agents } = check(z.object({ agents: z.array(z.unknown()) }), value);
  return agents.flatMap((agent) => entrySchema.safeParse(agent, { jitless: true }).data ?? []);
}

/** The registry's name for a system, such as "linux-x86_64". */
export function registryTarget(platform: NodeJS.Platform, arch: string): string {
  const cpu = { x64: 'x86_64', arm64: 'aarch64' }[arch] ?? arch;
  return `${platform === 'win32' ? 'windows' : platform}-${cpu}`;
}
