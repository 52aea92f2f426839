import type { AuthMethod } from '@agentclientprotocol/sdk/unstable';
import type { Program } from '../../catalog/provider';
import { Failure, RETRY, type Action } from '../../core/notice';
import { overlay } from '../../system/env';
import { findExecutable } from '../../system/executables';
import type { Agent, CallOptions } from './agent';
import { describeError, failureOf, RpcError, SignInNeeded } from './errors';
import type { AcpHost, Key } from './host';
import { list, record, text } from './loose';

export const SIGN_IN = 'acp-sign-in';
export const SIGN_OUT: Action = { label: 'Sign Out', name: 'acp-sign-out' };
export const CANCEL_SIGN_IN: Action = { label: 'Cancel', name: 'acp-cancel-sign-in' };

interface Variable {
  name: string;
  label?: string;
  optional?: boolean;
}

/** `env_var` has left the schema, but not the agents. */
type Method = AuthMethod & Partial<Program> & { vars?: Variable[]; varName?: string };

const typeOf = (method: Method): unknown => record(method).type ?? method._meta?.type;

/** The command of a method that runs in a terminal, in any of the three ways in which agents describe one. */
export function terminalCommand(method: Method, { command, args, env }: Program): Program | undefined {
  if ('type' in method && method.type === 'terminal') {
    return { command, args: [...args, ...list(method.args)], env: overlay(process.platform, env, method.env) };
  }
  const named = method._meta?.['terminal-auth'] as Partial<Program> | undefined;
  if (named?.command)
    return { command: named.command, args: list(named.args), env: overlay(process.platform, env, named.env) };
  if (typeOf(method) !== 'terminal') return undefined;
  // In the oldest way, the arguments take the place of the flag that starts ACP.
  const script = args.filter((arg) => !/^(--(experimental-)?)?acp$/.test(arg));
  return { command, args: [...script, ...list(method._meta?.args as string[])], env };
}

const variablesOf = (method: Method): Variable[] =>
  typeOf(method) !== 'env_var' ? [] : method.varName ? [{ name: method.varName }] : list(method.vars);

function methodsOf(agent: Agent): Method[] {
  const needsProgram = (method: Method) =>
    typeOf(method) === 'terminal' || typeOf(method) === 'env_var' || method._meta?.['terminal-auth'];
  // A gateway method needs an address and headers that only a client built for that gateway has.
  return list<Method>(agent.hello.authMethods).filter(
    (method) => text(method.id) && !method._meta?.gateway && (agent.program || !needsProgram(method)),
  );
}

export const signInActions = (agent: Agent, { retries }: { retries: boolean }): Action[] =>
  methodsOf(agent).map(({ id, name }) => {
    const label = text(name) ?? id;
    return { label: /(log|sign) ?in/i.test(label) ? label : `Sign In: ${label}`, name: SIGN_IN, arg: id, retries };
  });

/** Like `failureOf`, and a call for sign-in gets the agent's own methods as its buttons. */
export function explain(agent: Agent, doing: string, error: unknown): Failure {
  const failure = failureOf(agent.name, doing, error);
  if (!(failure instanceof SignInNeeded)) return failure;
  // Only a new process is sure to see a sign-in that was made elsewhere.
  agent.stale = true;
  const methods = signInActions(agent, { retries: true });
  failure.notice.actions = [...methods, ...agent.spec.keyActions, RETRY];
  if (methods.length) failure.notice.detail = undefined;
  return failure;
}

export async function authenticate(agent: Agent, { methodId, apiKey }: Key, options: CallOptions): Promise<void> {
  if (apiKey) agent.redactor.add(apiKey);
  const _meta = apiKey ? { 'api-key': agent.quirks.apiKeyAsString ? apiKey : { apiKey } } : undefined;
  await agent.call('authenticate', { methodId, _meta }, { ...options, patient: true });
  agent.stale = false;
  agent.askStatus({ again: true });
}

/** Resolves to `restart` if only a new process will be signed in. */
export async function signIn(
  agent: Agent,
  methodId: string | undefined,
  host: AcpHost,
  options: CallOptions,
): Promise<'done' | 'restart' | 'gave-up'> {
  const method = methodsOf(agent).find(({ id }) => id === methodId);
  if (!method) throw new Failure(`${agent.name} no longer offers that way to sign in.`, { actions: [RETRY] });
  const title = `Sign in to ${agent.name}`;
  const actions = [...signInActions(agent, { retries: true }), RETRY];
  const failed = (output: string) => new Failure(`Signing in to ${agent.name} failed.`, { output, actions });

  const program = agent.program && terminalCommand(method, agent.program);
  if (program) {
    const command = (await findExecutable(program.command, program.env)) ?? program.command;
    const code = await host.runInTerminal(title, { ...program, command }, agent.cwd);
    if (code) throw failed(`Its command exited with code ${code}.`);
    return code === 0 ? 'restart' : 'gave-up';
  }

  const variables = variablesOf(method);
  for (const { name, label, optional } of variables) {
    const value = (await host.askSecret(title, label ?? name))?.trim();
    if (value === undefined || (!value && !optional)) return 'gave-up';
    await host.keys.setVariable(agent.spec.id, name, value);
  }
  if (variables.length) return 'restart';

  const key: Key = { methodId: method.id };
  if (method._meta?.['api-key']) {
    key.apiKey = (await host.askSecret(title, text(method.description) ?? method.name))?.trim();
    if (!key.apiKey) return 'gave-up';
  }
  await authenticate(agent, key, options).catch((error: unknown) => {
    throw error instanceof RpcError ? failed(describeError(error)) : error;
  });
  await host.keys.set(agent.spec.id, key.apiKey ? key : undefined);
  return 'done';
}

export async function signOut(agent: Agent, host: AcpHost): Promise<void> {
  await host.keys.set(agent.spec.id, undefined);
  await agent.call('logout', {});
  agent.account = { state: 'unauthenticated' };
  agent.statusChanged.fire();
}
