/** What open workbenches do to leave evidence when a test fails. Each is given a name for its files. */
export const failureRecorders = new Set<(name: string) => Promise<void>>();
