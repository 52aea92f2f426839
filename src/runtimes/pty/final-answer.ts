import { open } from 'node:fs/promises';
import type { HooksSpec } from '../../catalog/terminal-schema';
import type { Payload } from './listener';
import { fits, textAt } from './payload';

/** Holds the last few messages, however long the conversation is. */
const TAIL_BYTES = 512 * 1024;

async function lastLines(path: string): Promise<string[]> {
  const file = await open(path);
  try {
    const { size } = await file.stat();
    const position = Math.max(0, size - TAIL_BYTES);
    const { buffer, bytesRead } = await file.read({ buffer: Buffer.alloc(size - position), position });
    return buffer
      .toString('utf8', 0, bytesRead)
      .split('\n')
      .slice(position ? 1 : 0)
      .filter(Boolean);
  } finally {
    await file.close();
  }
}

/** A turn's last message. An agent whose hook garbles it names its own transcript, which has it right. */
export async function finalAnswer({ answerInTranscript }: HooksSpec, payload: Payload): Promise<string | undefined> {
  const reported = textAt(payload, 'last_assistant_message', 'prompt_response');
  const path = textAt(payload, 'transcript_path');
  if (!answerInTranscript || !reported || !path) return reported;
  const records = await lastLines(path)
    .then((lines) => lines.map((line) => JSON.parse(line) as Payload))
    .catch(() => []);
  const kept = textAt(
    records.findLast((record) => fits(record, answerInTranscript.when)),
    answerInTranscript.field,
  );
  // The transcript may still end with an earlier turn.
  return kept && reported.includes(kept.trim()) ? kept : reported;
}
