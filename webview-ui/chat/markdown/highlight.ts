import type { LanguageFn } from 'highlight.js';
import hljs from 'highlight.js/lib/core';

/** Each grammar is a file of its own, loaded when a block first names it. */
const GRAMMARS: [names: string, load: () => Promise<{ default: LanguageFn }>][] = [
  ['bash sh shell zsh', () => import('highlight.js/lib/languages/bash')],
  ['c h', () => import('highlight.js/lib/languages/c')],
  ['cpp c++ cc hpp cxx', () => import('highlight.js/lib/languages/cpp')],
  ['csharp cs c#', () => import('highlight.js/lib/languages/csharp')],
  ['css', () => import('highlight.js/lib/languages/css')],
  ['dart', () => import('highlight.js/lib/languages/dart')],
  ['diff patch', () => import('highlight.js/lib/languages/diff')],
  ['dockerfile docker', () => import('highlight.js/lib/languages/dockerfile')],
  ['elixir ex exs', () => import('highlight.js/lib/languages/elixir')],
  ['go golang', () => import('highlight.js/lib/languages/go')],
  ['graphql gql', () => import('highlight.js/lib/languages/graphql')],
  ['haskell hs', () => import('highlight.js/lib/languages/haskell')],
  ['ini toml', () => import('highlight.js/lib/languages/ini')],
  ['java', () => import('highlight.js/lib/languages/java')],
  ['json jsonc json5 jsonl', () => import('highlight.js/lib/languages/json')],
  ['kotlin kt kts', () => import('highlight.js/lib/languages/kotlin')],
  ['lua', () => import('highlight.js/lib/languages/lua')],
  ['makefile make', () => import('highlight.js/lib/languages/makefile')],
  ['markdown md', () => import('highlight.js/lib/languages/markdown')],
  ['objectivec objc', () => import('highlight.js/lib/languages/objectivec')],
  ['perl pl', () => import('highlight.js/lib/languages/perl')],
  ['php', () => import('highlight.js/lib/languages/php')],
  ['powershell ps1 pwsh', () => import('highlight.js/lib/languages/powershell')],
  ['python py', () => import('highlight.js/lib/languages/python')],
  ['r', () => import('highlight.js/lib/languages/r')],
  ['ruby rb', () => import('highlight.js/lib/languages/ruby')],
  ['rust rs', () => import('highlight.js/lib/languages/rust')],
  ['scala', () => import('highlight.js/lib/languages/scala')],
  ['scss less', () => import('highlight.js/lib/languages/scss')],
  ['sql', () => import('highlight.js/lib/languages/sql')],
  ['swift', () => import('highlight.js/lib/languages/swift')],
  ['typescript ts tsx mts cts javascript js jsx mjs cjs', () => import('highlight.js/lib/languages/typescript')],
  ['xml html svg vue svelte', () => import('highlight.js/lib/languages/xml')],
  ['yaml yml', () => import('highlight.js/lib/languages/yaml')],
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
  const grammar = GRAMMARS.find(([names]) => names.split(' ').includes(name));
  if (!grammar) return undefined;
  const [language, load] = grammar;
  const { default: define } = await load();
  if (!hljs.getLanguage(language)) hljs.registerLanguage(language, define);
  return (code) => runsOf(hljs.highlight(code, { language, ignoreIllegals: true }).value);
}
