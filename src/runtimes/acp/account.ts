import type * as acp from '@agentclientprotocol/sdk/unstable';
import type { SessionEvent } from '../../core/events';
import { HAND_OFF } from '../../core/notice';
import type { QuotaMeter, Reported } from '../../core/state';
import type { Agent } from './agent';
import { list, number, text } from './loose';
import { SIGN_OUT, signInActions } from './sign-in';

function accountOf(status?: acp.AuthStatusResponse): Reported['account'] {
  if (status?.state === 'unauthenticated') return { signedIn: false };
  if (status?.state !== 'authenticated') return undefined;
  const accounts = list(status.accounts);
  const account = accounts.find(({ active }) => active) ?? accounts[0];
  return {
    signedIn: true,
    label: [text(account?.label), text(account?.email)].filter(Boolean).join(' · ') || undefined,
  };
}

function meterOf(pool: acp.QuotaPool, meter: acp.QuotaMeter): QuotaMeter[] {
  const [used, limit, remaining] = [number(meter.used), number(meter.limit), number(meter.remaining)];
  const spent = used ?? (limit && remaining !== undefined ? limit - remaining : undefined);
  const usedPercent = number(meter.usedPercent) ?? (limit && spent !== undefined ? (spent / limit) * 100 : undefined);
  const resetsAt = number(Date.parse(text(meter.resetsAt) ?? ''));
  const label = [text(pool.label), text(meter.label) ?? text(meter.meterId)].filter(Boolean).join(' · ');
  return usedPercent === undefined && !resetsAt ? [] : [{ label, usedPercent, resetsAt }];
}

/** What a session shows of its agent's account and quota. */
export function accountEvents(agent: Agent): SessionEvent[] {
  const account = accountOf(agent.account);
  const signedOut = account?.signedIn === false;
  const pools = list(agent.quota);
  const meters = pools.flatMap((pool) => list(pool.meters).flatMap((meter) => meterOf(pool, meter)));
  const usable = pools.filter(({ state }) => state !== 'unavailable');
  const spent = usable.length > 0 && usable.every(({ state }) => state === 'exhausted');
  const signIn = signInActions(agent, { retries: false });
  const actions = signedOut || !agent.capabilities.auth?.logout ? signIn : [SIGN_OUT];
  return [
    { type: 'report', report: { account, quota: meters.length ? meters : undefined, actions } },
    {
      type: 'banner',
      key: 'account',
      notice: signedOut ? { severity: 'warning', title: `${agent.name} is signed out.`, actions: signIn } : undefined,
    },
    {
      type: 'banner',
      key: 'quota',
      notice: spent
        ? { severity: 'warning', title: `${agent.name}’s quota is spent.`, actions: [HAND_OFF] }
        : undefined,
    },
  ];
}
