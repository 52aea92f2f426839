import type { ComponentChildren } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { plainChoice, type Answer, type PermissionRequest, type Request } from '../../../src/core/requests';
import { undisguised } from '../../../src/core/undisguised';
import { Button, IconButton } from '../../shared/button';
import { Icon } from '../../shared/icon';
import { useChat } from '../context';
import { Link } from '../markdown/link';
import { isWebAddress } from '../markdown/targets';
import { ToolBody } from '../tools/tool-body';
import { shortTitle } from '../markdown/targets';
import { spokenSubject } from './announcer';
import { RequestForm } from './request-form';

const ICONS = { permission: 'shield', form: 'question', url: 'link-external' };

export interface CardProps<Kind> {
  request: Kind;
  answer(answer: Answer): void;
}

function Permission({ request, answer }: CardProps<PermissionRequest>) {
  const chat = useChat();
  const { id, choices, tool, neverByRule } = request;
  const usual = plainChoice(request, 'allow');
  return (
    <>
      {tool && (
        <div class="request-body" tabIndex={0}>
          <ToolBody tool={tool} source={id} />
        </div>
      )}
      <div class="buttons">
        {choices.map((choice) => (
          <Button
            kind={choice === usual ? 'primary' : 'secondary'}
            aria-description={spokenSubject(request, chat.get('cwd'))}
            onClick={() => answer({ kind: 'choice', choiceId: choice.id })}
          >
            {choice.name}
          </Button>
        ))}
        {choices.length === 0 && <span class="muted grow">Answer this in {chat.get('providerName')} itself.</span>}
        {choices.length === 0 && chat.can('terminal') && (
          <Button kind="primary" icon="terminal" onClick={() => chat.run('show-terminal')}>
            Show Terminal
          </Button>
        )}
        {choices.length > 0 && !neverByRule && chat.can('rules') && (
          <Button kind="quiet" class="create-rule" onClick={() => chat.run('create-rule', id)}>
            Create Rule…
          </Button>
        )}
      </div>
    </>
  );
}

function UrlRequest({ request: { url }, answer }: CardProps<{ url: string }>) {
  const host = isWebAddress(url) ? URL.parse(url)?.host : undefined;
  return (
    <>
      <div class="request-body" tabIndex={0}>
        <pre class="output">{url}</pre>
      </div>
      <div class="buttons">
        {host ? (
          <Link class="button primary" target={url} onOpen={() => answer({ kind: 'accept' })}>
            Open {host}
          </Link>
        ) : (
          <span class="muted grow">This is not a web address, so it cannot be opened.</span>
        )}
        <Button onClick={() => answer({ kind: 'decline' })}>Decline</Button>
      </div>
    </>
  );
}

/** Some agents call a command by its own text, which the card shows anyway. */
function headingOf(request: Request, cwd: string): string {
  const repeats = request.kind === 'permission' && request.title === request.tool?.command;
  return repeats ? 'Run this command?' : undisguised(shortTitle(request.title, cwd));
}

function RequestCard({ request, hidden, pager }: { request: Request; hidden: boolean; pager: ComponentChildren }) {
  const chat = useChat();
  const card = useRef<HTMLDivElement>(null);
  const answering = useRef(false);
  const asker = chat.get('subagents').find(({ id }) => id === request.parent);
  async function answer(given: Answer) {
    if (answering.current) return;
    answering.current = true;
    if (card.current?.contains(document.activeElement)) chat.focusWanted.fire();
    await chat.attempt(chat.calls.call('answer', request.id, given));
    answering.current = false;
  }
  // The second click of a double click would answer the next request, unread.
  function ignoreRepeat(event: MouseEvent) {
    if (event.detail < 2 || !(event.target as Element).closest('.buttons')) return;
    event.preventDefault();
    event.stopPropagation();
  }
  return (
    <div
      class="card request"
      ref={card}
      role="group"
      aria-label={request.kind === 'permission' ? 'Approval' : 'Question'}
      hidden={hidden}
      onClickCapture={ignoreRepeat}
    >
      <div class="request-head">
        <Icon name={ICONS[request.kind]} />
        <div class="request-title" tabIndex={0}>
          {asker && <span class="muted">{asker.title}: </span>}
          <strong>{headingOf(request, chat.get('cwd'))}</strong>
        </div>
        {pager}
      </div>
      <fieldset disabled={chat.get('foreign')}>
        {request.kind === 'permission' && <Permission request={request} answer={answer} />}
        {request.kind === 'form' && <RequestForm request={request} answer={answer} />}
        {request.kind === 'url' && <UrlRequest request={request} answer={answer} />}
      </fieldset>
    </div>
  );
}

/** One request at a time, oldest first, so that its buttons are always in reach. None takes the keyboard. */
export function Requests() {
  const requests = useChat().get('requests');
  const [chosen, setChosen] = useState<string>();
  const found = requests.findIndex(({ id }) => id === chosen);
  const at = Math.max(0, found);
  // Each card has its own arrows, so the keyboard moves to the new card's.
  const [back, forth] = [useRef<HTMLButtonElement>(null), useRef<HTMLButtonElement>(null)];
  const pressed = useRef(forth);
  useLayoutEffect(() => void (chosen && pressed.current.current?.focus()), [chosen]);
  function turn(by: number) {
    pressed.current = by < 0 ? back : forth;
    setChosen(requests.at((at + by) % requests.length)?.id);
  }
  const pager = requests.length > 1 && (
    <span class="pager">
      <IconButton ref={back} icon="chevron-left" label="Previous Request" onClick={() => turn(-1)} />
      <span class="tag">{`${at + 1} of ${requests.length}`}</span>
      <IconButton ref={forth} icon="chevron-right" label="Next Request" onClick={() => turn(1)} />
    </span>
  );
  // A form that is paged away stays in the page, with what has been typed into it.
  return requests.map(
    (request, position) =>
      (position === at || request.kind === 'form') && (
        <RequestCard key={request.id} request={request} hidden={position !== at} pager={position === at && pager} />
      ),
  );
}
