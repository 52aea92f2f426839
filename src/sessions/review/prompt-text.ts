// What goes into a prompt in the user's name, and was written by someone else, must not pass for the user's words.

/** A file's name may hold a line break, and then anything. */
export const pathInPrompt = (path: string): string =>
  /[\p{Cc}\u2028\u2029]/u.test(path) ? JSON.stringify(path) : path;

/** Marks every line after the first as a quote. */
export const quotedOn = (text: string): string => text.replace(/\r\n?|\n/g, '\n> ');
