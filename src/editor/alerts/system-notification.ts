import { findExecutable } from '../../system/executables';
import { loginEnv } from '../../system/login-env';
import { runProcess } from '../../system/processes';

/** A notification daemon that does not answer must not leave a process behind. */
const TIMEOUT_MS = 10_000;

const TOAST = `
$manager = [Windows.UI.Notifications.ToastNotificationManager, Windows.UI.Notifications, ContentType = WindowsRuntime]
$toast = $manager::GetTemplateContent('ToastText02')
$lines = $toast.GetElementsByTagName('text')
$lines.Item(0).InnerText = 'Muster'
$lines.Item(1).InnerText = $env:MUSTER_NOTICE
$manager::CreateToastNotifier('{1AC14E77-02E7-4E5D-B744-2EB1AE5198B7}\\WindowsPowerShell\\v1.0\\powershell.exe').Show([Windows.UI.Notifications.ToastNotification]::new($toast))`;

/** The text is never part of a script. */
export function notifierFor(
  text: string,
  platform: NodeJS.Platform | 'wsl' = process.platform,
): { command: string; args: string[]; env?: object } {
  if (platform === 'win32' || platform === 'wsl') {
    const script = Buffer.from(TOAST, 'utf16le').toString('base64');
    return {
      command: 'powershell.exe',
      args: ['-NoProfile', '-NonInteractive', '-EncodedCommand', script],
      // A Windows program that WSL starts gets only the variables that WSLENV lists.
      env: { MUSTER_NOTICE: text, ...(platform === 'wsl' && { WSLENV: 'MUSTER_NOTICE' }) },
    };
  }
  if (platform === 'darwin') {
    const script = [
      'on run argv',
      'display notification (item 1 of argv) with title "Muster" sound name "Glass"',
      'end run',
    ];
    return { command: 'osascript', args: [...script.flatMap((line) => ['-e', line]), '--', text] };
  }
  // The body is read as markup, after backslash escapes.
  const body = text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;').replaceAll('\\', '\\\\');
  return { command: 'notify-send', args: ['--app-name=Muster', '--', 'Muster', body] };
}

/** Shows it on the desktop of the machine that Muster runs on, if that has one. For WSL that is Windows. */
export async function notifySystem(text: string, remoteName?: string): Promise<void> {
  const { command, args, env: extra } = notifierFor(text, remoteName === 'wsl' ? 'wsl' : process.platform);
  const env = { ...(await loginEnv()), ...extra };
  const program = await findExecutable(command, env);
  if (program) await runProcess(program, args, { env, timeoutMs: TIMEOUT_MS });
}
