// The chat's styles come first, as the dashboard's own build on them.
import '../chat/chat';
import './theme.css';
import './dashboard.css';
import { render } from 'preact';
import { Dashboard } from './dashboard';
import { signIn } from './sign-in';

// A new link may be opened in a tab that already shows the page.
addEventListener('hashchange', () => void signIn());
void signIn();
render(<Dashboard />, document.body);
