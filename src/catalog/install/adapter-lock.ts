/** The file beside provider.json that pins an adapter and every package that it needs. */
export const ADAPTER_LOCK = 'adapter-lock.json';

export interface LockedPackage {
  /** Where it is unpacked, such as `node_modules/zod`. */
  path: string;
  name: string;
  version: string;
  /** As in npm's lock file: `sha512-` and the tarball's hash in base64. */
  integrity: string;
  os?: string[];
  cpu?: string[];
  libc?: string[];
}

export interface AdapterLock {
  version: string;
  /** The adapter's entry point, from the folder that holds `node_modules`. */
  script: string;
  packages: LockedPackage[];
}
