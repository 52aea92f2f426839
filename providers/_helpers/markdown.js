/** Runs in the page. Turns rendered Markdown back into its source, leaving out what matches `ignore`. */
module.exports = function htmlToMd(root, ignore) {
  const SKIPPED = 'style, script, svg, button, .monaco-button, [role="toolbar"], [hidden], [aria-hidden="true"]';
  const BLOCK = /^(p|div|section|article|details|summary|figure|dl|dt|dd)$/;
  const BREAK = '\n\n';

  const escape = (text) => text.replace(/[\\`*[\]<]|\b_|_\b/g, '\\$&');
  const ticksFor = (code, least) =>
    '`'.repeat(Math.max(least, ...(code.match(/`+/g) ?? []).map((run) => run.length + 1)));
  const fence = (code, language = '') =>
    `${BREAK}${ticksFor(code, 3)}${language}\n${code}\n${ticksFor(code, 3)}${BREAK}`;
  const around = (text, mark) => text.replace(/\S(?:.*\S)?/s, (inside) => mark + inside + mark);

  /** Blank lines between children collapse, and those within one, such as in code, stay. */
  function inner(element) {
    let text = '';
    for (const child of element.childNodes) {
      const piece = convert(child);
      if (piece.startsWith(BREAK)) text = text.trimEnd() + piece;
      else text += text.endsWith('\n') ? piece.replace(/^ +/, '') : piece;
    }
    return text;
  }

  function list(element) {
    const items = [...element.children].map((item, index) => {
      const mark = element.localName === 'ol' ? `${element.start + index}. ` : '- ';
      const text = inner(item).trim();
      return mark + text.replace(/\n(?=.)/g, `\n${' '.repeat(mark.length)}`);
    });
    return (element.parentElement?.localName === 'li' ? '\n' : BREAK) + items.join('\n') + BREAK;
  }

  function table(element) {
    const cell = (source) => inner(source).trim().replace(/\n+/g, ' ').replace(/\|/g, '\\|');
    const rows = [...element.rows].map((row) => [...row.cells].map(cell));
    rows.splice(1, 0, rows[0]?.map(() => '---') ?? []);
    return BREAK + rows.map((cells) => `| ${cells.join(' | ')} |`).join('\n') + BREAK;
  }

  /** The editor keeps its lines in any order, and places them by `top`. */
  function editor(element) {
    const lines = [...element.querySelectorAll('.view-line')];
    lines.sort((a, b) => parseFloat(a.style.top) - parseFloat(b.style.top));
    const code = lines.map((line) => line.textContent.replace(/\u00a0/g, ' ')).join('\n');
    const language = element.closest('[data-mode-id]')?.dataset.modeId;
    return code ? fence(code, language === 'plaintext' ? '' : language) : '';
  }

  function convert(node) {
    if (node.nodeType === Node.TEXT_NODE) return escape(node.data.replace(/\s+/g, ' '));
    if (node.nodeType !== Node.ELEMENT_NODE || node.matches(SKIPPED) || (ignore && node.matches(ignore))) return '';
    const tag = node.localName;
    if (node.matches('.monaco-editor')) return editor(node);
    if (tag === 'pre') {
      const code = node.querySelector('code') ?? node;
      return fence(code.textContent.replace(/\n$/, ''), /language-([\w+#-]+)/.exec(code.className)?.[1]);
    }
    if (tag === 'code') {
      const pad = node.textContent.includes('`') ? ' ' : '';
      return ticksFor(node.textContent, 1) + pad + node.textContent + pad + ticksFor(node.textContent, 1);
    }
    if (tag === 'ul' || tag === 'ol') return list(node);
    if (tag === 'table') return table(node);
    if (tag === 'br') return '  \n';
    if (tag === 'hr') return `${BREAK}---${BREAK}`;
    const text = inner(node);
    if (tag === 'strong' || tag === 'b') return around(text, '**');
    if (tag === 'em' || tag === 'i') return around(text, '*');
    if (tag === 'del' || tag === 's') return around(text, '~~');
    if (tag === 'a') {
      const href = node.dataset.href ?? node.getAttribute('href') ?? '';
      return /^https?:/.test(href)
        ? `[${text}](${href.replace(/[()\s]/g, (c) => `%${c.charCodeAt(0).toString(16)}`)})`
        : text;
    }
    if (/^h[1-6]$/.test(tag)) return `${BREAK}${'#'.repeat(tag[1])} ${text.trim()}${BREAK}`;
    if (tag === 'blockquote') return BREAK + text.trim().replace(/^/gm, '> ') + BREAK;
    return BLOCK.test(tag) && text.trim() ? BREAK + text.trim() + BREAK : text;
  }

  return convert(root).trim();
};
