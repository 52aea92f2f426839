// The script behind the hook command. Its arguments are the version marker, the provider and the event.
import { join } from 'node:path';
import { HOOK_VERSION, NODE_VARIABLE, URL_VARIABLE } from '../../catalog/hooks/command';
import { readText, writePrivate } from '../../system/files';

const CURL = 'curl -q --silent --fail --connect-timeout 2 --noproxy "*" --header Expect: --data-binary @-';

/** Node starts several times slower than curl, but slim containers have no curl. */
const NODE_POST = `process.stdin.pipe(require("http").request(process.env.${URL_VARIABLE} + process.argv[1], { method: "POST", agent: false }, (reply) => reply.pipe(process.stdout)).on("error", () => {}))`;

// The address holds the token, so it stays out of the arguments, which other users of the machine can read.
const POSIX = `# Passes an agent's hook event to the Muster window that runs the agent.
PATH=/usr/bin:/bin:$PATH
if command -v curl >/dev/null; then
  exec ${CURL} --config /dev/fd/3 3<<END
url = "$${URL_VARIABLE}/$2/$3"
END
fi
ELECTRON_RUN_AS_NODE=1 NODE_OPTIONS= exec "$${NODE_VARIABLE}" -e '${NODE_POST}' "/$2/$3"
`;

const WINDOWS = `@"%SystemRoot%\\System32\\${CURL.replace('curl', 'curl.exe"')} "%${URL_VARIABLE}%/%2/%3"\r\n`;

/** Writes the script if it is missing or differs, and gives its path. */
export async function hookScript(home: string, platform = process.platform): Promise<string> {
  const [extension, content] = platform === 'win32' ? ['cmd', WINDOWS] : ['sh', POSIX];
  const file = join(home, 'terminal', `hook-${HOOK_VERSION}.${extension}`);
  if ((await readText(file)) !== content) await writePrivate(file, content);
  return file;
}
