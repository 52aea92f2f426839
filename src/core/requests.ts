import type { ToolCall } from './items';

export interface Choice {
  id: string;
  name: string;
  kind: 'allow_once' | 'allow_always' | 'reject_once' | 'reject_always';
}

export type FormValue = string | number | boolean | string[];

export interface FormField {
  name: string;
  title: string;
  description?: string;
  type: 'string' | 'number' | 'integer' | 'boolean' | 'select' | 'multi-select';
  required?: boolean;
  default?: FormValue;
  choices?: { value: string; name: string; description?: string }[];
  /** The value of a number, the length of a string, or the count of a multi-select. */
  min?: number;
  max?: number;
}

interface Asked {
  /** Unique in its session, across restarts of the agent too. */
  id: string;
  title: string;
  /** The subagent that asks. */
  parent?: string;
  /** Filled in by the session. */
  at?: number;
}

export interface PermissionRequest extends Asked {
  kind: 'permission';
  /** Empty when it can be answered only in the agent's own terminal. */
  choices: Choice[];
  /** A tool call that a `tool` event has announced. */
  toolId?: string;
  /** That call with all that is known of it, kept current by the session. */
  tool?: ToolCall;
  /** Only the user may answer it. */
  neverByRule?: boolean;
}

export type Request =
  PermissionRequest | (Asked & { kind: 'form'; fields: FormField[] }) | (Asked & { kind: 'url'; url: string });

export type Answer =
  | { kind: 'choice'; choiceId: string }
  | { kind: 'accept'; values?: Record<string, FormValue> }
  | { kind: 'decline' }
  | { kind: 'cancel' };

export const allows = (choice: Choice): boolean => choice.kind.startsWith('allow');

/** What a plain Allow or Reject stands for. Allow never stands for a standing permission. */
export function plainChoice({ choices }: PermissionRequest, verdict: 'allow' | 'reject'): Choice | undefined {
  const ofKind = (kind: Choice['kind']) => choices.find((choice) => choice.kind === kind);
  return verdict === 'allow' ? ofKind('allow_once') : (ofKind('reject_once') ?? ofKind('reject_always'));
}

/** What is really asked for: the command rather than what the agent calls it. */
export function requestSubject(request: Request): string {
  if (request.kind === 'url') return `${request.title}\n${request.url}`;
  return (request.kind === 'permission' && request.tool?.command) || request.title;
}
