/** Spells out the characters that could hide or reorder part of what the user is asked to approve. */
export const undisguised = (text: string): string =>
  text
    .replaceAll('\r\n', '\n')
    .replace(
      /(?![\t\n])[\p{Cc}\p{Bidi_Control}\u200b\u2060\ufeff]/gu,
      (char) => `\\u{${char.charCodeAt(0).toString(16)}}`,
    );
