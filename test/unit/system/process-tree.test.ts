import assert from 'node:assert/strict';
import { membersOf, parseListing } from '../../../src/system/process-tree';
import { watchProcess } from '../../../src/system/processes';

const NOON = Date.UTC(2027, 0, 1, 12);
/** So many seconds after noon, as Windows counts. */
const at = (seconds: number) => (BigInt(NOON + seconds * 1000) + 11_644_473_600_000n) * 10_000n;

// The ids are odd and high: none is this process's own, which is never a member.
const ROOT = 9_000_001;
const row = (pid: number, parent: number, rest: string) => `${ROOT + pid} ${ROOT + parent} ${rest}`;
const members = (platform, tree, ...rows: string[]) =>
  membersOf([{ pid: ROOT, ...tree }], parseListing(rows.join('\r\n'), ['MARK'], platform))
    .map(({ pid }) => pid - ROOT)
    .sort();

describe('A tree of processes', () => {
  it('is found on macOS by parent, group and mark', () => {
    const rows = [
      row(0, 99, `${ROOT} agent MARK=1`),
      row(1, 0, '11 child'),
      row(2, 99, `${ROOT} orphan`),
      row(3, 99, '13 daemon A=b MARK=1'),
      row(4, 3, '14 its child'),
      row(5, 99, '15 other'),
    ];
    assert.deepEqual(members('darwin', {}, ...rows), [0, 1, 2, 3, 4]);
    assert.deepEqual(members('darwin', { until: NOON }, row(0, 99, `${ROOT} a stranger with its number`)), []);
  });

  it('is found on Windows under a dead parent, without the strangers who had or have its numbers', () => {
    const rows = [
      row(1, 0, `${at(1)} orphan`),
      row(2, 1, `${at(20)} its child`),
      row(3, 0, `${at(-5)} the child of one who had the root's number`),
      row(4, 1, `${at(-5)} the child of one who had the orphan's`),
      row(0, 99, `${at(11)} a stranger with the root's number`),
      row(5, 0, `${at(12)} its child`),
    ];
    assert.deepEqual(members('win32', { since: NOON, until: NOON + 10_000 }, ...rows), [1, 2]);
    assert.deepEqual(members('win32', { since: NOON }, row(0, 99, `${at(0)} root`), row(1, 0, `${at(60)} `)), [0, 1]);
  });

  it('leaves out the user’s browser and its helpers', () => {
    const chrome = '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome';
    const mac = [
      row(1, 99, `11 ${chrome} MARK=1`),
      row(2, 1, '11 helper MARK=1'),
      row(3, 99, `13 ${chrome} --headless MARK=1`),
    ];
    assert.deepEqual(members('darwin', {}, ...mac), [3]);
    const edge = '"C:\\Program Files (x86)\\Microsoft\\Edge\\Application\\msedge.exe"';
    const windows = [
      row(1, 0, `${at(1)} ${edge} --single-argument x`),
      row(2, 1, `${at(2)} ${edge} --type=gpu`),
      row(3, 0, `${at(1)} node C:\\chrome`),
    ];
    assert.deepEqual(members('win32', {}, ...windows), [3]);
  });

  it('never has the root 0, which is what a Windows terminal’s program has until it starts', () => {
    assert.throws(() => watchProcess(0, {}, NOON, Promise.resolve()), RangeError);
  });
});
