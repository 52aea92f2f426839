// Windows ignores the letter case of variables' names, and a copy of its environment does not.

export type Env = Record<string, string | undefined>;

export function variableIn(env: Env, name: string, platform = process.platform): string | undefined {
  if (platform !== 'win32') return env[name];
  return Object.entries(env).findLast(([key]) => key.toUpperCase() === name.toUpperCase())?.[1];
}

/** Later variables replace earlier ones. */
export function overlay(
  platform: NodeJS.Platform,
  ...layers: (Record<string, string> | undefined)[]
): Record<string, string> {
  const entries = layers.flatMap((layer) => Object.entries(layer ?? {}));
  const keyed = entries.map((entry) => [platform === 'win32' ? entry[0].toUpperCase() : entry[0], entry] as const);
  return Object.fromEntries(new Map(keyed).values());
}

/** By its full path, since a PATH that has lost Windows' own folders is common. */
export const powerShell = (script: string, env: Env = process.env) => ({
  command: `${variableIn(env, 'SystemRoot', 'win32') ?? 'C:\\Windows'}\\System32\\WindowsPowerShell\\v1.0\\powershell.exe`,
  args: ['-NoProfile', '-NonInteractive', '-Command', script],
});
