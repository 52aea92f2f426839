const LINE = String.raw`(?::\d+(?:[:-]\d+)?|#L\d+(?:-L?\d+)?)`;
const NAME = String.raw`[\p{L}\p{N}_@.~+-]`;
const PATH = String.raw`(?:[A-Za-z]:)?[/\\]?(?:${NAME}{1,100}[/\\]){0,30}${NAME}{0,100}\.[A-Za-z]\w{0,9}${LINE}?`;

const WHOLE_PATH = new RegExp(`^${PATH}$`, 'u');
const PATH_IN_TEXT = new RegExp(String.raw`(?<=^|[\s("'])${PATH}(?=$|[\s)"',;!?]|[.:](?:\s|$))`, 'gu');
const FOLDER_OR_LINE = new RegExp(String.raw`[/\\]|${LINE}$`);
/** Without a folder or a line, only these tell `index.ts` from `console.log`. */
const FILE_EXTENSION =
  /\w\.(?:[cm]?[jt]sx?|jsonc?|mdx?|py|rs|go|java|kt|swift|rb|php|cs|[ch](?:pp)?|s?css|html|vue|svelte|ya?ml|toml|xml|txt|sh|sql|lock)$/;

export const isWebAddress = (target: string): boolean => /^https?:\/\//i.test(target);

/** A `file:` address, or a path with no scheme. Paths that name another machine are neither. */
export const isFileTarget = (target: string): boolean =>
  /^file:\/\/\/(?![/\\])/i.test(target) ||
  (/^(?:[A-Za-z]:[/\\])?[^:#\p{Cc}][^:\p{Cc}]*(?::\d+(?:[:-]\d+)?)?$/u.test(target) && !/^\s*[/\\]{2}/.test(target));

/** Whether the whole of a code span names a file. */
export const isPath = (text: string): boolean =>
  WHOLE_PATH.test(text) && (FOLDER_OR_LINE.test(text) || FILE_EXTENSION.test(text));

/** The paths in running text: those with a folder or a line. */
export function pathsIn(text: string): { at: number; path: string }[] {
  if (!/[/\\:#]/.test(text)) return [];
  return [...text.matchAll(PATH_IN_TEXT)]
    .filter(([path]) => FOLDER_OR_LINE.test(path))
    .map((match) => ({ at: match.index, path: match[0] }));
}

/** The folder and a separator. On Windows, agents spell both in either way, and letters in either case. */
function folderPattern(cwd: string): string {
  const names = cwd.split(/[/\\]/).map((name) => name.replace(/[$()*+.?[\]^{|}]/g, '\\$&'));
  return [...(names.at(-1) ? names : names.slice(0, -1)), ''].join(String.raw`[/\\]`);
}

function without(text: string, cwd: string, start: string): string {
  return cwd.length > 1 ? text.replace(new RegExp(start + folderPattern(cwd), cwd[0] === '/' ? 'g' : 'gi'), '') : text;
}

/** A path as short as it can be said from the session's folder. */
export const relativePath = (path: string, cwd: string): string => without(path, cwd, '^');

/** The same for each path in a title. */
export const shortTitle = (text: string, cwd: string): string => without(text, cwd, String.raw`(?<![\w./\\~-])`);

export const baseName = (path: string): string => path.split(/[/\\]/).findLast(Boolean) ?? path;
