import fc from 'fast-check';
import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { USER } from '../../../src/review/claims';
import { everything, numbered, project } from './project';

const FILES = ['a.txt', 'dir/b.txt', 'c.txt'];
const edit = fc.record({
  file: fc.constantFrom(...FILES),
  at: fc.nat(7),
  how: fc.constantFrom('insert', 'insert', 'replace', 'remove', 'delete file'),
});
const step = fc.oneof(
  {
    weight: 4,
    arbitrary: fc.record({
      does: fc.constant('turn'),
      edits: fc.array(edit, { minLength: 1, maxLength: 3 }),
      meanwhile: fc.option(edit, { freq: 2 }),
    }),
  },
  { weight: 4, arbitrary: fc.record({ does: fc.constantFrom('save', 'save', 'type'), edit }) },
  {
    weight: 6,
    arbitrary: fc.record({
      does: fc.constantFrom('rewind', 'rewind', 'redo', 'redo', 'undo hunk', 'keep hunk', 'undo all', 'undo and redo'),
      pick: fc.nat(9),
    }),
  },
);

/** The user's lines are all different, and only the user ever removes one. So each must be there after every step. */
async function play(steps) {
  const unsaved = new Map();
  const buffers = {
    unsaved: async (file) => (unsaved.has(file) ? Buffer.from(unsaved.get(file)) : undefined),
    replace: async (file, _expected, next) => Boolean(unsaved.set(file, String(next))),
  };
  const p = project({ 'a.txt': numbered(6), 'dir/b.txt': numbered(3) }, { buffers });
  const onDisk = (file) => (existsSync(join(p.folder, file)) ? p.read(file) : undefined);
  const linesIn = (place, text) => (text?.match(/^user \d+$/gm) ?? []).map((line) => `${line} in ${place}`);
  const unsavedLines = () => [...unsaved].flatMap(([file, text]) => linesIn(`unsaved ${file}`, text));
  const usersLines = () => [...FILES.flatMap((file) => linesIn(file, onDisk(file))), ...unsavedLines()];
  /** For each undo, the saved lines that it copied into unsaved text as a side of a conflict. Its Redo takes them out. */
  const copies = [];
  let [written, turns] = [0, 0];

  function edited(text, { at, how }, who) {
    const lines = text?.match(/.*\n/g) ?? [];
    const mayGo = (line) => who === 'user' || !line?.startsWith('user');
    if (how === 'delete file' && who === 'agent' && text !== undefined && lines.every(mayGo)) return null;
    const removes = (how === 'replace' || how === 'remove') && mayGo(lines[at]);
    return lines.toSpliced(at, removes ? 1 : 0, ...(how === 'remove' ? [] : [`${who} ${written++}\n`])).join('');
  }
  const write = (change, who) => p.write({ [change.file]: edited(onDisk(change.file), change, who) });

  for (const step of steps) {
    if (step.does === 'save') write(step.edit, 'user');
    else if (step.does === 'type') {
      const file = join(p.folder, step.edit.file);
      if (existsSync(file)) unsaved.set(file, edited(unsaved.get(file) ?? onDisk(step.edit.file), step.edit, 'user'));
    } else if (step.does === 'turn') {
      turns++;
      await p.turn(async () => {
        for (const change of step.edits) write(change, 'agent');
        if (!step.meanwhile) return;
        write(step.meanwhile, 'user');
        await p.claims.add(join(p.folder, step.meanwhile.file), USER);
      });
    } else if (turns > 0) {
      const [had, whole] = [usersLines(), [everything(p.folder), new Map(unsaved)]];
      const { pending, undos } = await p.review.read();
      const trusted = pending.filter(({ doubt }) => !doubt).map(({ path }) => path);
      if (step.does === 'rewind' || step.does === 'undo and redo') await p.rewind(step.pick % turns);
      if (step.does === 'undo all') await p.review.undoFiles(trusted);
      if (step.does === 'redo' && undos.length > 0) await p.review.redo();
      if (step.does.endsWith('hunk')) {
        const hunks = (await Promise.all(trusted.filter(onDisk).map(p.hunks))).flat();
        const ref = hunks[step.pick % hunks.length]?.ref;
        if (ref) await (step.does === 'undo hunk' ? p.review.undoHunk(ref) : p.review.keepHunk(ref));
      }
      const isUndo = (await p.review.read()).undos.length > undos.length;
      if (isUndo) copies[undos.length] = unsavedLines().filter((line) => !had.includes(line));
      const [has, mayGo] = [usersLines(), (step.does === 'redo' && copies[undos.length - 1]) || []];
      const lost = had.filter((line) => !has.includes(line) && !mayGo.includes(line));
      assert.deepEqual(lost, [], `"${step.does}" lost lines of the user's`);
      if (step.does === 'undo and redo' && isUndo) {
        // A file that has come back is not deleted again while its editor holds unsaved text.
        const [undone, undoneText] = [everything(p.folder), new Map(unsaved)];
        for (const { path, reason } of (await p.review.redo()).conflicts) {
          assert.deepEqual([reason, whole[0][path]], ['it has unsaved text', undefined]);
          whole[0][path] = undone[path];
          whole[1].set(join(p.folder, path), undoneText.get(join(p.folder, path)));
        }
        assert.deepEqual([everything(p.folder), unsaved], whole);
        assert.deepEqual(
          had.filter((line) => !usersLines().includes(line)),
          [],
        );
      }
    }
  }
}

describe('random agent edits, user edits, undos and redos', () => {
  it("never lose a byte of the user's", async function () {
    this.timeout(0);
    const property = fc.asyncProperty(fc.array(step, { minLength: 12, maxLength: 20 }), play);
    await fc.assert(property, {
      seed: Number(process.env.TEST_SEED ?? 7),
      numRuns: Number(process.env.TEST_RUNS ?? 12),
      endOnFailure: true,
    });
  });
});
