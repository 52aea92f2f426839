import { structuredPatch } from 'diff';
import { oneLine } from '../../core/excerpt';
import type { ToolContent } from '../../core/items';
import type { PermissionRequest } from '../../core/requests';
import { undisguised } from '../../core/undisguised';

/** A native dialog does not scroll, so what is longer than this is read in the chat. */
const MAX_LINES = 30;
const MAX_CHARS = 2400;
const TITLE_CHARS = 200;

export interface DialogText {
  title: string;
  body: string;
  /** The body is only the start of what is asked. */
  cut: boolean;
}

function textOf(part: ToolContent): string {
  if (part.kind !== 'diff') return part.kind === 'text' ? part.text : part.media.name;
  const options = { context: 2, stripTrailingCr: true, maxEditLength: MAX_CHARS };
  const patch = structuredPatch('', '', part.oldText ?? '', part.newText, '', '', options);
  const lines = patch?.hunks.flatMap((hunk) => hunk.lines.filter((line) => !line.startsWith('\\')));
  return [part.path, ...(lines ?? [part.newText])].join('\n');
}

/** A title that does not fit its line is repeated in the body: for some agents it is the command. */
export function dialogText(heading: string, parts: (string | undefined)[]): DialogText {
  const shown = (text: string) => undisguised(text.slice(0, MAX_CHARS * 2));
  const title = oneLine(shown(heading), TITLE_CHARS);
  const rest = title === shown(heading).trim() || parts.includes(heading) ? parts : [heading, ...parts];
  const whole = shown(rest.filter(Boolean).join('\n\n'));
  const body = whole.slice(0, MAX_CHARS).split('\n').slice(0, MAX_LINES).join('\n');
  return { title, body, cut: body !== whole };
}

export function permissionText({ title, tool }: PermissionRequest): DialogText {
  const { command, content = [], input } = tool ?? {};
  const inputSaysMore = !command && !content.some(({ kind }) => kind === 'diff');
  return dialogText(title, [command, ...content.map(textOf), inputSaysMore ? input : undefined]);
}
