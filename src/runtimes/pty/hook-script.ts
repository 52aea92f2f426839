// The script behind the hook command. Its arguments are the version marker, the provider and the event.
import { join } from 'node:path';
import { HOOK_VERSION, URL_VARIABLE } from '../../catalog/hooks/command';
import { readText, writePrivate } from '../../system/files';

const CURL = 'curl -q --silent --fail --connect-timeout 2 --noproxy "*" --header Expect: --data-binary @-';

/** Slim containers have no curl, and Node takes too long to start. */
const BASH_POST = `
  LC_ALL=C body=$(cat) address=\${${URL_VARIABLE}#http://}
  host=\${address%%/*}
  exec 3<>"/dev/tcp/\${host%:*}/\${host#*:}" || exit
  printf "POST /%s HTTP/1.0\\r\\nHost: %s\\r\\nContent-Length: %d\\r\\n\\r\\n%s" "\${address#*/}/$1" "$host" "\${#body}" "$body" >&3
  while read -r header <&3 && [ "\${#header}" -gt 1 ]; do :; done
  exec cat <&3
`;

// The address holds the token, so it stays out of the arguments, which other users of the machine can read.
const POSIX = `# Passes an agent's hook event to the Muster window that runs the agent.
PATH=/usr/bin:/bin:$PATH
if command -v curl >/dev/null; then
  exec ${CURL} --config /dev/fd/3 3<<END
url = "$${URL_VARIABLE}/$2/$3"
END
fi
exec bash -p -c '${BASH_POST}' hook "$2/$3" 2>/dev/null
`;

const WINDOWS = `@"%SystemRoot%\\System32\\${CURL.replace('curl', 'curl.exe"')} "%${URL_VARIABLE}%/%2/%3"\r\n`;

/** Writes the script if it is missing or differs, and gives its path. */
export async function hookScript(home: string, platform = process.platform): Promise<string> {
  const [extension, content] = platform === 'win32' ? ['cmd', WINDOWS] : ['sh', POSIX];
  const file = join(home, 'terminal', `hook-${HOOK_VERSION}.${extension}`);
  if ((await readText(file)) !== content) await writePrivate(file, content);
  return file;
}
