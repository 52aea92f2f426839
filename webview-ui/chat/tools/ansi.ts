import Anser from 'anser';

/** Titles, hyperlinks and other operating-system commands, which anser would leave as text. */
const NOT_COLOUR = /\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)?|\x1b[()][A-Z\d]|\x1b[=>78]|[\x00\x07\x08]/g;
const UNFINISHED_CODE = /\x1b\[?[\d;?]*$/;

export interface StyledText {
  text: string;
  color?: string;
  background?: string;
  decorations: string[];
}

/** What a terminal would be left showing of lines that a progress bar has written over. */
const lastWritten = (text: string): string =>
  text.includes('\r')
    ? text
        .split('\n')
        .map((line) => line.split('\r').findLast(Boolean) ?? '')
        .join('\n')
    : text;

function cssColour(name: string | null, trueColour: string | null): string | undefined {
  if (!name) return undefined;
  if (name === 'ansi-truecolor') return `rgb(${trueColour})`;
  const palette = /^ansi-palette-(\d+)$/.exec(name)?.[1];
  if (palette) return `rgb(${Anser.ansiToJson(`\x1b[38;5;${palette}m `).at(-1)?.fg})`;
  const words = name.replace(/-(\w)/g, (_, letter: string) => letter.toUpperCase());
  return `var(--vscode-terminal-${words})`;
}

/** Command output as runs of text, in the theme's terminal colours. */
export function styledRuns(output: string): StyledText[] {
  const text = lastWritten(output.replace(NOT_COLOUR, '').replace(UNFINISHED_CODE, ''));
  return Anser.ansiToJson(text, { use_classes: true, remove_empty: true }).map((run) => ({
    text: run.content,
    color: cssColour(run.fg, run.fg_truecolor),
    background: cssColour(run.bg, run.bg_truecolor),
    decorations: run.decorations,
  }));
}
