import type { LanguageFn } from 'highlight.js';
import hljs from 'highlight.js/lib/core';
import bash from 'highlight.js/lib/languages/bash';
import diff from 'highlight.js/lib/languages/diff';
import json from 'highlight.js/lib/languages/json';
import python from 'highlight.js/lib/languages/python';
import typescript from 'highlight.js/lib/languages/typescript';
import xml from 'highlight.js/lib/languages/xml';
import yaml from 'highlight.js/lib/languages/yaml';

/** `names` are those that a code block or a file's extension may give it. */
export type Grammar = [names: string, define: LanguageFn];

/** The commonest. The others are loaded when a block first names something else. */
const GRAMMARS: Grammar[] = [
  ['bash sh shell zsh', bash],
  ['diff patch', diff],
  ['json jsonc json5 jsonl', json],
  ['python py', python],
  ['typescript ts tsx mts cts javascript js jsx mjs cjs', typescript],
  ['xml html svg vue svelte', xml],
  ['yaml yml', yaml],
];

/** The class in markdown.css for each of highlight.js's scopes. Other scopes cost no element. */
const COLOURS = new Map(
  Object.entries({
    keyword: 'keyword literal name selector-tag meta section bullet',
    string: 'string regexp link code',
    number: 'number symbol',
    comment: 'comment quote doctag',
    function: 'title selector-class selector-id',
    type: 'type built_in',
    variable: 'attr attribute variable template-variable subst',
    added: 'addition',
    removed: 'deletion',
  }).flatMap(([colour, scopes]) => scopes.split(' ').map((scope) => [scope, `code-${colour}`])),
);

const MARKUP = /<span class="(?:hljs-)?([\w-]+)[^>]*>|(<\/span>)|([^<]+)/g;
const ESCAPES: Record<string, string> = { '&amp;': '&', '&lt;': '<', '&gt;': '>', '&quot;': '"', '&#x27;': "'" };

export interface Run {
  text: string;
  colour?: string;
}

/** highlight.js answers in markup. Reading that back into runs of text keeps HTML out of the page. */
function runsOf(markup: string): Run[] {
  const runs: Run[] = [];
  const colours: (string | undefined)[] = [];
  for (const [, scope, close, escaped = ''] of markup.matchAll(MARKUP)) {
    const colour = colours.at(-1);
    if (scope) colours.push(COLOURS.get(scope) ?? colour);
    else if (close) colours.pop();
    else {
      const text = escaped.replace(/&[#\w]+;/g, (escape) => ESCAPES[escape] ?? escape);
      const last = runs.at(-1);
      if (last && last.colour === colour) last.text += text;
      else runs.push({ text, colour });
    }
  }
  return runs;
}

export async function highlighterFor(name: string): Promise<((code: string) => Run[]) | undefined> {
  const isNamed = ([names]: Grammar) => names.split(' ').includes(name);
  const grammar = GRAMMARS.find(isNamed) ?? (await import('./more-grammars')).MORE_GRAMMARS.find(isNamed);
  if (!grammar) return undefined;
  const [names, define] = grammar;
  const [language = names] = names.split(' ');
  if (!hljs.getLanguage(language)) hljs.registerLanguage(language, define);
  return (code) => runsOf(hljs.highlight(code, { language, ignoreIllegals: true }).value);
}
