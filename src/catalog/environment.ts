// The one allowlist that decides what an agent inherits.
import type { Env, Provider } from './provider';

/** What any program that builds, fetches and commits code may need. No entry names a credential. */
const COMMON = [
  // Shells, locale and editors
  'HOME USER LOGNAME PATH SHELL ZDOTDIR TMPDIR HOSTNAME LANG LANGUAGE LC_* TZ TERM TERMINFO TERMINFO_DIRS COLORTERM',
  'NO_COLOR EDITOR VISUAL PAGER MANPATH INFOPATH BROWSER NO_BROWSER DO_NOT_TRACK XDG_* __CF_USER_TEXT_ENCODING',
  // Proxies and certificates
  'HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY NODE_USE_ENV_PROXY NODE_USE_SYSTEM_CA NODE_EXTRA_CA_CERTS SSL_CERT_FILE',
  'SSL_CERT_DIR REQUESTS_CA_BUNDLE CURL_CA_BUNDLE GIT_SSL_CAINFO NIX_SSL_CERT_FILE',
  // SSH, signing and git
  'SSH_AUTH_SOCK SSH_AGENT_PID SSH_CONNECTION SSH_CLIENT SSH_TTY GNUPGHOME GPG_TTY KRB5CCNAME GIT_SSH GIT_SSH_COMMAND',
  'GIT_EDITOR GIT_AUTHOR_* GIT_COMMITTER_* GIT_CONFIG_GLOBAL GIT_CONFIG_SYSTEM GIT_CONFIG_NOSYSTEM',
  // Displays
  'DISPLAY XAUTHORITY WAYLAND_DISPLAY DBUS_SESSION_BUS_ADDRESS WSL_DISTRO_NAME WSL_INTEROP WSLENV',
  // In a remote window, BROWSER opens a sign-in page through this socket.
  'VSCODE_IPC_HOOK_CLI',
  // Toolchains
  'NVM_* FNM_* VOLTA_HOME PNPM_HOME BUN_INSTALL DENO_DIR COREPACK_HOME NODE_PATH NPM_CONFIG_PREFIX NPM_CONFIG_REGISTRY',
  'NPM_CONFIG_USERCONFIG NPM_CONFIG_CACHE ASDF_* MISE_* PYENV_* VIRTUAL_ENV CONDA_* MAMBA_* PYTHONPATH PYTHONHOME',
  'PIPX_HOME PIPX_BIN_DIR UV_CACHE_DIR UV_PYTHON UV_TOOL_DIR GOPATH GOROOT GOBIN GOFLAGS GOPROXY GOPRIVATE GOCACHE GOMODCACHE',
  'CARGO_HOME CARGO_TARGET_DIR RUSTUP_HOME RUSTUP_TOOLCHAIN RUSTFLAGS JAVA_HOME GRADLE_USER_HOME MAVEN_HOME SDKMAN_DIR',
  'ANDROID_HOME ANDROID_SDK_ROOT DOTNET_ROOT RBENV_* GEM_HOME GEM_PATH CC CXX CFLAGS CXXFLAGS CPPFLAGS LDFLAGS CPATH',
  'LIBRARY_PATH LD_LIBRARY_PATH PKG_CONFIG_PATH CMAKE_PREFIX_PATH SDKROOT DEVELOPER_DIR CUDA_HOME CUDA_PATH HOMEBREW_PREFIX',
  'HOMEBREW_CELLAR HOMEBREW_REPOSITORY NIX_PATH NIX_PROFILES NIX_LD NIX_LD_LIBRARY_PATH LOCALE_ARCHIVE DOCKER_HOST',
  'DOCKER_CONTEXT KUBECONFIG',
  // Windows
  'TEMP TMP SystemRoot SystemDrive windir ComSpec PATHEXT APPDATA LOCALAPPDATA USERPROFILE USERNAME USERDOMAIN HOMEDRIVE',
  'HOMEPATH COMPUTERNAME OS PROCESSOR_* NUMBER_OF_PROCESSORS ProgramData ProgramFiles* ProgramW6432 CommonProgram* PUBLIC',
  'ALLUSERSPROFILE PSModulePath',
].flatMap((line) => line.split(' '));

/** Keeps a toolchain's pattern, such as MISE_*, from carrying a credential along. */
const LOOKS_SECRET = /TOKEN|SECRET|PASSWORD|CREDENTIAL|_KEY$/i;

/** Not the user's, so not worth listing as withheld. */
const EDITORS_OWN = /^VSCODE_/;

/** Letter case is ignored: Windows does so, and proxies and npm are set in either case elsewhere. */
export function matcher(patterns: string[]): (name: string) => boolean {
  const sources = patterns.map((pattern) => pattern.replace(/[^\w*]/g, '\\$&').replace(/\*+/g, '.*'));
  const expression = new RegExp(`^(?:${sources.join('|')})$`, 'i');
  return (name) => expression.test(name);
}

const matchesCommon = matcher(COMMON);
const isCommon = (name: string) => matchesCommon(name) && !LOOKS_SECRET.test(name);

/** The variables of a provider's `auth`, each once. */
export function authVariables({ manifest }: Provider) {
  const all = (manifest.auth ?? []).flatMap(({ vars = [], link }) => vars.map((variable) => ({ ...variable, link })));
  return all
    .filter(({ name }, index) => all.findIndex((other) => other.name === name) === index)
    .map(({ name, label, link, secret, optional }) => ({ name, label, link, isKey: secret ?? !optional }));
}

export interface Inheritance {
  env: Env;
  withheld: string[];
}

/**
 * Splits the login environment into what a provider inherits and what it does not.
 * `marks` tell an agent that it runs inside another; only a variable that the user names exactly gets past them.
 */
export function inherit(login: Env, provider: Provider, added: string[], marks: string[]): Inheritance {
  const { environment, configRoot, terminal, settings = {} } = provider.manifest;
  const isOwn = matcher([
    ...(environment?.pass ?? []),
    ...authVariables(provider).map(({ name }) => name),
    ...[configRoot?.env, configRoot?.thenEnv?.name, terminal?.modelEnv].flatMap((name) => name ?? []),
    ...Object.values(settings).flatMap(({ env }) => env ?? []),
    ...added,
  ]);
  const isMark = matcher(marks);
  const passes = (name: string) => added.includes(name) || (!isMark(name) && (isCommon(name) || isOwn(name)));
  const entries = Object.entries(login).filter(([, value]) => value !== '');
  return {
    env: Object.fromEntries(entries.filter(([name]) => passes(name))),
    withheld: entries.flatMap(([name]) => (passes(name) || EDITORS_OWN.test(name) ? [] : [name])).sort(),
  };
}
