import type { Item } from '../../core/items';
import { isRewound, type Plan } from '../../core/state';
import { kindOf } from '../../review/content';
import { joinTurns } from '../../review/review';
import { pathInPrompt, quotedOn } from './prompt-text';
import type { SessionReview } from './session-review';

/** The parts add up to about 4,000 tokens: enough to carry on from, and short enough for the user to read first. */
const GOAL_CHARS = 3000;
const PLAN_CHARS = 2000;
const FILES_CHARS = 2000;
const RECENT_CHARS = 8000;
const MESSAGE_CHARS = 2000;
/** How far from either end of a transcript to look. */
const ITEMS = 400;

/** A message says what it is about at its start, and what came of it at its end. */
function shortened(text: string, limit: number): string {
  if (text.length <= limit) return text.trim();
  const half = limit / 2 - 4;
  const cut = `${text.slice(0, half)}\n[…]\n${text.slice(-half)}`;
  return cut.replace(/\p{Surrogate}/gu, '').trim();
}

function recentTurns(items: Item[], agent: string): string {
  const messages: { speaker: string; text: string }[] = [];
  for (const item of items) {
    if (item.parent || (item.kind !== 'user' && item.kind !== 'agent')) continue;
    const last = messages.at(-1);
    if (item.kind === 'agent' && last?.speaker === agent) last.text += (item.continues ? '' : '\n\n') + item.text;
    else messages.push({ speaker: item.kind === 'user' ? 'User' : agent, text: item.text });
  }
  const kept: string[] = [];
  let room = RECENT_CHARS;
  for (const { speaker, text } of messages.toReversed()) {
    const said = `**${speaker}:** ${quotedOn(shortened(text, MESSAGE_CHARS))}`;
    if ((room -= said.length + 2) < 0) break;
    kept.unshift(said);
  }
  return kept.join('\n\n');
}

const planInWords = ({ entries = [], markdown }: Plan): string =>
  (markdown && `> ${quotedOn(markdown)}`) ??
  entries
    .map(
      ({ text, status }) =>
        `- [${status === 'completed' ? 'x' : ' '}] ${quotedOn(text)}${status === 'in_progress' ? ' (begun)' : ''}`,
    )
    .join('\n');

/** What another agent needs in order to carry on with a session's work. */
export async function briefOf({ session, review }: SessionReview): Promise<string> {
  const { providerName, plans } = session.state;
  const [opening, recent, { turns }] = await Promise.all([
    session.journal.read(0, ITEMS),
    session.history(ITEMS),
    review.read(),
  ]);
  const goal = opening.find(([index, item]) => item.kind === 'user' && !isRewound(session.state, index))?.[1];
  const files = joinTurns(turns.filter(({ undone }) => !undone)).filter(({ before, after }) => before ?? after);
  const sections = {
    Goal: goal?.kind === 'user' ? shortened(goal.text, GOAL_CHARS) : '',
    Plan: shortened(plans.map(planInWords).join('\n\n'), PLAN_CHARS),
    'Files changed so far': shortened(
      files.map((file) => `- ${pathInPrompt(file.path)} (${kindOf(file)})`).join('\n'),
      FILES_CHARS,
    ),
    'Recent turns': recentTurns(recent, providerName.slice(0, 100)),
  };
  return [
    `You are taking over a task from another coding agent, ${providerName.slice(0, 100)}, in this same folder.`,
    ...Object.entries(sections).flatMap(([title, text]) => (text ? `## ${title}\n\n${text}` : [])),
    'Look at the files as they are now, and carry on from there.',
  ].join('\n\n');
}
