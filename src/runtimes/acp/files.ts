import type * as acp from '@agentclientprotocol/sdk/unstable';
import { basename, resolve } from 'node:path';
import type { Choice } from '../../core/requests';
import { isInside, isOnOtherShare } from '../../system/paths';
import { realPathOf } from '../../system/real-path';
import { CODES, RpcError } from './errors';
import type { Buffers, FileText } from './host';
import { withLf } from './loose';
import type { Requests } from './requests';

type Access = 'read' | 'write';

/** The texts kept to merge against. An agent writes a file soon after it has read it. */
const REMEMBERED_READS = 100;

const OUTSIDE: Choice[] = [
  { id: 'turn', name: 'Allow', kind: 'allow_once' },
  { id: 'session', name: 'Allow This File for the Session', kind: 'allow_always' },
  { id: 'reject', name: 'Reject', kind: 'reject_once' },
];

const CONFLICT: Choice[] = [
  { id: 'overwrite', name: 'Overwrite My Changes', kind: 'allow_once' },
  { id: 'keep', name: 'Keep My Changes', kind: 'reject_once' },
];

/** Serves one session's `fs/*` requests. */
export class Files {
  /** By real path: the text that the agent believes a file to have. */
  private readonly believed = new Map<string, string>();
  private readonly allowed = new Map<string, 'turn' | 'session'>();

  constructor(
    /** The session's folder first. */
    private readonly folders: string[],
    private readonly buffers: Buffers,
    private readonly requests: Requests,
    private readonly missingAsEmpty = false,
  ) {}

  /** Between turns files are undone, checked out and rewritten, so an older read is nothing to merge against. */
  beginTurn(): void {
    this.believed.clear();
    for (const [key, scope] of this.allowed) if (scope === 'turn') this.allowed.delete(key);
  }

  async read(params: acp.ReadTextFileRequest, signal: AbortSignal, parent?: string): Promise<acp.ReadTextFileResponse> {
    const { path, real } = await this.admit(params.path, 'read', signal, parent);
    const found = await this.buffers.read(path);
    const text = found ?? '';
    this.believe(real, text);
    if (found === undefined && !this.missingAsEmpty) throw new RpcError(CODES.notFound, `No such file: ${path}`);
    if (params.line == null && params.limit == null) return { content: text };
    const from = Math.max((params.line ?? 1) - 1, 0);
    const lines = text.split(/(?<=\n)/).slice(from, from + (params.limit ?? Infinity));
    return { content: lines.join('') };
  }

  async write(params: acp.WriteTextFileRequest, signal: AbortSignal, parent?: string): Promise<object> {
    const { path, real } = await this.admit(params.path, 'write', signal, parent, params.content);
    const { merge, withEndingsOf } = await import('./text-merge');
    const content = params.content.replace(/^\uFEFF/, '');
    let overwritable: string | undefined;
    const attempt = async () => {
      let conflict: FileText | undefined;
      await this.buffers.update(path, (present) => {
        if (!present) return params.content;
        const base = this.believed.get(real) ?? present.saved ?? present.text;
        // An agent that has written the disk itself has left nothing to tell its change from the user's.
        const baseIsLost = !this.believed.has(real) && present.saved !== undefined && withLf(base) === withLf(content);
        const merged =
          present.text === overwritable ? content : baseIsLost ? undefined : merge(base, present.text, content);
        if (merged !== undefined) return withEndingsOf(present.text, merged);
        conflict = present;
        return undefined;
      });
      return conflict;
    };
    for (let conflict; (conflict = await attempt()); overwritable = conflict.text) {
      const diff = { kind: 'diff', path, oldText: withLf(conflict.text), newText: withLf(content) } as const;
      const title = `Overwrite your changes to ${basename(path)}?`;
      const call = { title, toolKind: 'other' as const, content: [diff] };
      if ((await this.requests.consent(call, CONFLICT, signal, parent)) === 'overwrite') continue;
      throw new RpcError(CODES.internal, `Not written: the user has changed ${path}. Read it again first.`);
    }
    this.believe(real, content);
    return {};
  }

  private believe(real: string, text: string): void {
    this.believed.delete(real);
    this.believed.set(real, text);
    if (this.believed.size > REMEMBERED_READS) this.believed.delete(this.believed.keys().next().value!);
  }

  private async admit(given: string, access: Access, signal: AbortSignal, parent?: string, newText?: string) {
    const path = resolve(this.folders[0]!, given);
    const isAfar = this.folders.every((folder) => isOnOtherShare(path, folder));
    const [real, ...roots] = await Promise.all([
      isAfar ? path : realPathOf(path),
      ...this.folders.map((folder) => realPathOf(folder)),
    ]);
    const admitted = { path, real: real! };
    const key = `${access} ${real}`;
    if (roots.some((root) => isInside(root, admitted.real)) || this.allowed.has(key)) return admitted;
    const title = `${access === 'read' ? 'Read' : 'Write'} ${real}, outside this session’s folders`;
    const content = newText === undefined ? [] : [{ kind: 'text' as const, text: newText }];
    const scope = await this.requests.consent({ title, toolKind: 'other', content }, OUTSIDE, signal, parent);
    if (scope !== 'turn' && scope !== 'session') {
      throw new RpcError(CODES.internal, `The user did not allow this: ${path} is outside the session’s folders.`);
    }
    this.allowed.set(key, scope);
    return admitted;
  }
}
