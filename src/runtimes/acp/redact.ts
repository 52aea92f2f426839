const SECRET_NAME = /(KEY|TOKEN|SECRET|PASSWORD|AUTHORIZATION)$/i;
/** A shorter value is a switch or a word, and hiding it would garble ordinary text. */
const MIN_SECRET_CHARS = 12;

/** Keeps the keys that an agent was given out of logs and transcripts, even if it repeats them. */
export class Redactor {
  private readonly secrets = new Set<string>();

  add(secret: string): void {
    if (secret.length < MIN_SECRET_CHARS) return;
    // Also as it is spelled inside a JSON message, since those are searched before they are parsed.
    this.secrets.add(JSON.stringify(secret).slice(1, -1)).add(secret);
  }

  /** Takes the secrets among environment variables or HTTP headers. */
  addFrom(values: Record<string, string> = {}): void {
    for (const [name, value] of Object.entries(values)) {
      if (SECRET_NAME.test(name)) this.add(value.replace(/^(Bearer|Basic) /, ''));
    }
  }

  hide(text: string): string {
    for (const secret of this.secrets) if (text.includes(secret)) text = text.replaceAll(secret, '[hidden]');
    return text;
  }
}

/** A message for the log. Values of environments and headers, and keys, are left out whatever their names. */
export const withoutCredentials = (message: unknown): string =>
  JSON.stringify(message, (name, value: unknown) => (/^(env|headers|api-key)$/.test(name) ? '[hidden]' : value));
