/**
 * Keeps text as text where VS Code reads markup. A notice makes links of `[x](command:…)`, a label draws `$(icons)`,
 * and the hover of a picker's row or a terminal's tab is Markdown, which loads images. On one line and without `](`,
 * Markdown can name no image.
 */
export const plain = (text: string): string =>
  text
    .replace(/[\p{Cc}\u2028\u2029]+/gu, ' ')
    .replaceAll('](', ']\u200b(')
    .replaceAll('$(', '$\u200b(');
