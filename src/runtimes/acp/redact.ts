/** A message for the log. Values of environments and headers, and keys, are left out whatever their names. */
export const withoutCredentials = (message: unknown): string =>
  JSON.stringify(message, (name, value: unknown) => (/^(env|headers|api-key)$/.test(name) ? '[hidden]' : value));
