import c from 'highlight.js/lib/languages/c';
import cpp from 'highlight.js/lib/languages/cpp';
import csharp from 'highlight.js/lib/languages/csharp';
import css from 'highlight.js/lib/languages/css';
import dart from 'highlight.js/lib/languages/dart';
import dockerfile from 'highlight.js/lib/languages/dockerfile';
import elixir from 'highlight.js/lib/languages/elixir';
import go from 'highlight.js/lib/languages/go';
import graphql from 'highlight.js/lib/languages/graphql';
import haskell from 'highlight.js/lib/languages/haskell';
import ini from 'highlight.js/lib/languages/ini';
import java from 'highlight.js/lib/languages/java';
import kotlin from 'highlight.js/lib/languages/kotlin';
import lua from 'highlight.js/lib/languages/lua';
import makefile from 'highlight.js/lib/languages/makefile';
import markdown from 'highlight.js/lib/languages/markdown';
import objectivec from 'highlight.js/lib/languages/objectivec';
import perl from 'highlight.js/lib/languages/perl';
import php from 'highlight.js/lib/languages/php';
import powershell from 'highlight.js/lib/languages/powershell';
import r from 'highlight.js/lib/languages/r';
import ruby from 'highlight.js/lib/languages/ruby';
import rust from 'highlight.js/lib/languages/rust';
import scala from 'highlight.js/lib/languages/scala';
import scss from 'highlight.js/lib/languages/scss';
import sql from 'highlight.js/lib/languages/sql';
import swift from 'highlight.js/lib/languages/swift';
import type { Grammar } from './highlight';

export const MORE_GRAMMARS: Grammar[] = [
  ['c h', c],
  ['cpp c++ cc hpp cxx', cpp],
  ['csharp cs c#', csharp],
  ['css', css],
  ['dart', dart],
  ['dockerfile docker', dockerfile],
  ['elixir ex exs', elixir],
  ['go golang', go],
  ['graphql gql', graphql],
  ['haskell hs', haskell],
  ['ini toml', ini],
  ['java', java],
  ['kotlin kt kts', kotlin],
  ['lua', lua],
  ['makefile make', makefile],
  ['markdown md', markdown],
  ['objectivec objc', objectivec],
  ['perl pl', perl],
  ['php', php],
  ['powershell ps1 pwsh', powershell],
  ['r', r],
  ['ruby rb', ruby],
  ['rust rs', rust],
  ['scala', scala],
  ['scss less', scss],
  ['sql', sql],
  ['swift', swift],
];
