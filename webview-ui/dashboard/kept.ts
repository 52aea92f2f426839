/** One value in the browser's storage. Windows behind one proxy share an origin, so the key holds the page's path. */
export function kept<Value>(storage: Storage, name: string) {
  const key = `muster ${location.pathname} ${name}`;
  return {
    getState: () => (JSON.parse(storage.getItem(key) ?? 'null') as Value | null) ?? undefined,
    setState(value: Value | undefined): void {
      storage.removeItem(key);
      try {
        if (value !== undefined) storage.setItem(key, JSON.stringify(value));
      } catch {
        // Too big to keep. The page still holds it, and no older value is left to be taken for it.
      }
    },
  };
}
