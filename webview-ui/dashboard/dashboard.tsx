import { useEffect, useLayoutEffect, useMemo } from 'preact/hooks';
import { IconButton } from '../shared/button';
import { Icon } from '../shared/icon';
import { keepFocus } from '../shared/keep-focus';
import { Inbox } from './inbox';
import { NewSession } from './new-session';
import { NotificationButton, notifyOfRequests } from './notifications';
import { Overview } from './overview';
import { Blank } from './pane';
import { Problem } from './problem';
import { route } from './route';
import { folderName, SessionList } from './session-list';
import { SessionPane } from './session-pane';
import { credential, signedOut, signOut } from './sign-in';

function Pane({ overview }: { overview: Overview }) {
  const shown = route.value;
  if (!overview.window.value) return <Blank icon="plug" title="Connecting to VS Code…" />;
  if (shown.page === 'session') return <SessionPane key={shown.id} overview={overview} id={shown.id} />;
  return shown.page === 'new' ? <NewSession overview={overview} /> : <Inbox overview={overview} />;
}

function confirmSignOut(): void {
  if (confirm('Sign this browser out? Signing in again takes a new link from VS Code.'))
    signOut('You have signed out.');
}

function SignedIn() {
  const overview = useMemo(() => new Overview(), []);
  useLayoutEffect(() => () => overview.close(), [overview]);
  useLayoutEffect(() => notifyOfRequests(overview), [overview]);
  useLayoutEffect(() => keepFocus(document.body), []);
  const { host, folders = [] } = overview.window.value ?? {};
  const project = folders.map(folderName).join(', ');
  const waiting = overview.requestCount.value;
  useEffect(() => {
    document.title = `${waiting ? `(${waiting}) ` : ''}${project ? `${project} · ` : ''}Muster`;
  }, [waiting, project]);

  return (
    <div class={`app at-${route.value.page}`}>
      <header class="app-head">
        <div class="two-lines">
          <strong>Muster</strong>
          <span class="session-line ellipsis">{host && `${project} on ${host}`}</span>
        </div>
        <NotificationButton />
        <IconButton icon="sign-out" label="Sign Out" onClick={confirmSignOut} />
      </header>
      <main class="app-main" tabIndex={-1}>
        <h1 class="screen-reader-only">Muster</h1>
        <div role="status">
          {overview.channel.state.value === 'lost' && (
            <div class="strip">
              <Icon name="debug-disconnect" />
              VS Code cannot be reached. Reconnecting…
            </div>
          )}
        </div>
        <Problem />
        <Pane overview={overview} />
      </main>
      <SessionList overview={overview} />
    </div>
  );
}

export function Dashboard() {
  if (credential.value) return <SignedIn />;
  return (
    <main class="signed-out">
      <h1>Muster</h1>
      {signedOut.value && (
        <Blank icon="lock" title={signedOut.value}>
          In VS Code, run “Muster: Open Dashboard” for a new link or QR code.
        </Blank>
      )}
    </main>
  );
}
