import type { ToolKind } from './items';

export const TOOL_KINDS: readonly ToolKind[] = [
  'read',
  'edit',
  'delete',
  'move',
  'search',
  'execute',
  'think',
  'fetch',
  'switch_mode',
  'other',
];

/** Agents file some shell commands under what they do. Another tool's `command` is a parameter like any other. */
export const SHELL_KINDS: readonly ToolKind[] = ['execute', 'read', 'search'];
