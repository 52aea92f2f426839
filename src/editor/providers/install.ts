// Installing and updating as the user meets them: what would run, progress with Cancel, and the next step on a failure.
import * as vscode from 'vscode';
import { commandLine } from '../../catalog/install-commands';
import { removeCopy, type Job } from '../../catalog/install/job';
import { NeedsElevation, NeedsPassword } from '../../catalog/install/own-command';
import { copyUpdate, installPlans, selfUpdate, type Plan } from '../../catalog/install/plans';
import { readInstalled } from '../../catalog/installed';
import type { Provider } from '../../catalog/provider';
import { checkUpstream } from '../../catalog/upstream';
import { Failure, messageOf, noticeOf } from '../../core/notice';
import type { Way } from '../../core/state';
import type { Session } from '../../sessions/session';
import type { Editor } from '../editor';
import { ask, pick, withProgress, type Progress } from '../messages';
import { runInTerminal } from '../terminal/run-in-terminal';
import { checkTrusted } from '../workspace';

/** Each report is a message to the window, and a download makes thousands. */
const REPORT_INTERVAL_MS = 100;
const OTHER_WAYS = 'Other Ways…';

const underWay = new Map<string, Promise<boolean>>();

export const isInstalling = (id: string): boolean => underWay.has(id);

/** Resolves to false if the user cancelled. */
function runJob(title: string, work: (job: Job) => Promise<void>): Promise<boolean> {
  const run = async ({ signal, report: show }: Progress) => {
    let [shown, shownAt] = [0, 0];
    const report: Job['report'] = (message, fraction = shown) => {
      if (Date.now() - shownAt < REPORT_INTERVAL_MS) return;
      show(message, (fraction - shown) * 100 || undefined);
      [shown, shownAt] = [fraction, Date.now()];
    };
    try {
      await work({ signal, report });
      return true;
    } catch (error) {
      if (signal.aborted) return false;
      throw error;
    }
  };
  return withProgress(title, run, { cancellable: true });
}

async function run(title: string, plan: Plan, elevate = false): Promise<boolean> {
  try {
    return await runJob(title, (job) => plan.run!(job, elevate));
  } catch (error) {
    if (error instanceof NeedsElevation) {
      return (
        Boolean(await ask('info', error.message, `sudo ${plan.shown}`, 'Retry with sudo')) && run(title, plan, true)
      );
    }
    if (!(error instanceof NeedsPassword)) throw error;
    const agreed = await ask('info', error.message, commandLine(error.command), 'Run in a Terminal');
    return Boolean(agreed) && (await runInTerminal(title, error.command)) === 0;
  }
}

async function pickPlan(provider: Provider, plans: Plan[]): Promise<Plan | undefined> {
  const items = plans.map((plan) => ({
    plan,
    label: plan.label,
    description: plan.missing && `Needs ${plan.missing}`,
    detail: plan.shown.split('\n')[0]!,
  }));
  return (await pick(items, { placeHolder: `How to install ${provider.name}` }))?.plan;
}

/** The plan that the user has seen and agreed to. One that Muster cannot run is handed to the user instead. */
async function agree(provider: Provider, plans: Plan[], plan: Plan, verb: string): Promise<Plan | undefined> {
  if (plan.pinned) return plan;
  if (plan.missing) {
    const source = plan.missing === 'npm' ? ' It comes with Node.js.' : '';
    throw new Failure(`Installing ${provider.name} needs ${plan.missing}, which is not on your shell’s PATH.${source}`);
  }
  const question = `${verb} ${[provider.name, plan.version].filter(Boolean).join(' ')}?`;
  const button = plan.run ? verb : plan.page ? 'Open the Page' : 'Copy';
  const answer = await ask(
    'info',
    question,
    `${plan.label}:\n\n${plan.shown}`,
    button,
    ...(plans[1] ? [OTHER_WAYS] : []),
  );
  if (answer === OTHER_WAYS) {
    const other = await pickPlan(provider, plans);
    return other && agree(provider, plans, other, verb);
  }
  if (!answer) return undefined;
  if (plan.run) return plan;
  await (plan.page ? openLink(plan.page) : vscode.env.clipboard.writeText(plan.shown));
  return undefined;
}

/** A manifest's link opens only as a web page. */
async function openLink(link: string): Promise<void> {
  if (/^https?:\/\//i.test(link)) await vscode.env.openExternal(vscode.Uri.parse(link));
}

/** One at a time for a provider: a second click joins the first. */
async function carryOut(
  { catalog, log }: Editor,
  id: string,
  verb: 'Install' | 'Update',
  plansFor: (provider: Provider) => Promise<Plan[]>,
): Promise<boolean> {
  checkTrusted();
  const provider = await catalog.provider(id);
  const work = async () => {
    const plans = await plansFor(provider);
    if (!plans[0]) {
      const { homepage } = provider.manifest;
      throw new Failure(`Muster knows no way to ${verb.toLowerCase()} ${provider.name} on this system.`, {
        detail: homepage && `See ${homepage}.`,
      });
    }
    const plan = await agree(provider, plans, plans[0], verb);
    if (!plan) return false;
    log.info(`${verb} ${provider.name}: ${plan.shown}`);
    const done = await run(`${verb === 'Install' ? 'Installing' : 'Updating'} ${provider.name}`, plan);
    // An installer may have added its folder to the shell's PATH.
    if (done && !plan.version) await (await catalog.launcher()).loginEnv({ refresh: true });
    return done;
  };
  if (!underWay.has(provider.id)) {
    const finish = () => {
      underWay.delete(provider.id);
      catalog.changed();
    };
    const outcome = work().finally(finish);
    outcome.catch((error) =>
      log.error([`${verb} ${provider.name} failed: ${messageOf(error)}`, noticeOf(error).output].join('\n').trim()),
    );
    underWay.set(provider.id, outcome);
    catalog.changed();
  }
  return underWay.get(provider.id)!;
}

/** Resolves to false if the user gave up. */
export const install = (editor: Editor, id: string, way: Way): Promise<boolean> =>
  carryOut(editor, id, 'Install', async (provider) => {
    const { catalog } = editor;
    const { registryId, adapter } = provider.manifest;
    // On the very first use the registry may still be on its way.
    if (registryId && !adapter && !(await catalog.registryEntry(provider))) await checkUpstream(catalog);
    return installPlans(catalog, provider, way);
  });

/** The button on a session's "not installed" notice. A failure shows there, with the same button to try again. */
export async function installForSession(editor: Editor, session: Session, way: Way): Promise<boolean> {
  try {
    return await install(editor, session.state.providerId, way);
  } catch (error) {
    const { title, detail, output } = noticeOf(error);
    const actions = [{ label: 'Try Again', name: `install-for-${way}`, retries: true }];
    session.showError(new Failure(title, { detail, output, actions }));
    return false;
  }
}

export const update = (editor: Editor, id: string, what: 'copy' | 'self'): Promise<boolean> =>
  carryOut(editor, id, 'Update', async (provider) => {
    const { catalog } = editor;
    const copy = await readInstalled(catalog.options.home, provider.id);
    const plan = await (what === 'self'
      ? selfUpdate(catalog, provider)
      : copy && copyUpdate(catalog, provider, copy.version));
    return plan ? [plan] : [];
  });

export async function uninstall({ catalog }: Editor, id: string): Promise<void> {
  const provider = await catalog.provider(id);
  const detail = 'Its sessions, sign-in and settings stay. A session that runs on this copy may fail.';
  if (!(await ask('info', `Remove Muster’s copy of ${provider.name}?`, detail, 'Remove'))) return;
  await removeCopy(catalog.options.home, provider.id);
  catalog.changed();
}
