import { useEffect, useRef, useState } from 'preact/hooks';
import { oneLine } from '../../../src/core/excerpt';
import { requestSubject, type Request } from '../../../src/core/requests';
import { undisguised } from '../../../src/core/undisguised';
import { usesScreenReader } from '../../shared/screen-reader';
import { useChat } from '../context';
import { counted } from '../format';
import type { ChatModel } from '../model/chat-model';
import { shortTitle } from '../markdown/targets';

/** About a minute of speech, and a sentence of it. The transcript and the card have the rest. */
const REPLY_CHARS = 1000;
const SUBJECT_CHARS = 200;

/** Without the marks that would be read out by name. */
const spoken = (markdown: string): string =>
  markdown
    .slice(0, 10 * REPLY_CHARS)
    .replace(/^ *```.*\n[^]*?(^ *```|$(?![^]))/gm, 'Code block.')
    .replace(/\[([^[\]]*)\]\([^()]*\)/g, '$1')
    .replace(/^[#>|: -]+|\*\*|`/gm, '')
    .replaceAll('|', ',');

/** How the newest turn ended: its last reply or notice. */
async function lastWords({ items, calls }: ChatModel): Promise<string> {
  for (let index = items.total - 1, item; (item = items.at(index)) && item.kind !== 'user'; index--) {
    if (item.parent) continue;
    if (item.kind === 'notice') return item.title;
    if (item.kind === 'agent') return spoken(await calls.call('messageText', index));
  }
  return '';
}

export const spokenSubject = (request: Request, cwd: string): string =>
  undisguised(oneLine(shortTitle(requestSubject(request), cwd), SUBJECT_CHARS));

function asking(chat: ChatModel): string {
  const requests = chat.get('requests');
  const waits = `waits for ${requests.length > 1 ? `${requests.length} answers` : 'an answer'}, above the prompt.`;
  return usesScreenReader() ? `${waits} ${spokenSubject(requests[0]!, chat.get('cwd'))}` : waits;
}

/** Tells a screen reader what it would otherwise miss, since nothing takes the keyboard and the stream is not read out. */
export function Announcer() {
  const chat = useChat();
  const status = chat.get('status');
  const [request] = chat.get('requests');
  const queued = chat.get('queue').length;
  const hasWorked = useRef(false);
  hasWorked.current ||= status === 'working' || status === 'waiting';
  const [words, setWords] = useState('');

  useEffect(() => {
    let isCurrent = true;
    const say = (what: string) => isCurrent && setWords(what && `${chat.get('providerName')} ${what}`);
    if (request) say(asking(chat));
    else if (status === 'failed' || (status === 'idle' && hasWorked.current)) {
      const ended = status === 'failed' ? 'ran into a problem.' : 'has ended its turn.';
      if (!usesScreenReader() || !hasWorked.current) say(ended);
      else
        void lastWords(chat).then(
          (last) => say(`${ended} ${oneLine(last, REPLY_CHARS)}`),
          () => say(ended),
        );
    } else if (status === 'working' && usesScreenReader())
      say(queued ? `is working, with ${counted(queued, 'prompt')} queued.` : 'is working.');
    else say('');
    return () => void (isCurrent = false);
  }, [status, request?.id, chat.get('requests').length, status === 'working' && queued]);

  return (
    <span class="screen-reader-only" aria-live="polite" aria-atomic="true">
      {words}
    </span>
  );
}
