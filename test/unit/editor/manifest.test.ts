import assert from 'node:assert/strict';
import manifest from '../../../package.json';

const { commands, menus, keybindings, configuration } = manifest.contributes;

/** They start nothing, name no host and approve nothing. Any other setting must be out of a repository's reach. */
const HARMLESS = [
  'muster.alerts.finished',
  'muster.alerts.system',
  'muster.chat.fontSize',
  'muster.chat.location',
  'muster.defaultProvider',
  'muster.followAgent',
  'muster.saveBeforeTurn',
  'muster.terminal.location',
];

describe('the extension manifest', () => {
  it('lets a repository set only harmless settings', () => {
    const settable = Object.entries(configuration.properties).filter(
      ([, { scope }]) => !['machine', 'application'].includes(scope),
    );
    assert.deepEqual(
      settable.map(([name]) => name).filter((name) => !HARMLESS.includes(name)),
      [],
    );
  });

  it('declares every command that a menu or a key runs, once', () => {
    const declared = commands.map(({ command }) => command);
    const used = [...Object.values(menus).flat(), ...keybindings].flatMap(({ command }) => command ?? []);
    assert.deepEqual(
      used.filter((command) => !declared.includes(command)),
      [],
    );
    assert.deepEqual(declared, [...new Set(declared)]);
  });
});
