import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { offerSameTrust } from '../../../src/catalog/folder-trust';
import { parseJsonc } from '../../../src/system/files';
import { extensionRoot } from '../../support/built';
import { tempFolder } from '../../support/temp';

const manifestOf = (id) => parseJsonc(readFileSync(join(extensionRoot, 'providers/acp', id, 'provider.json'), 'utf8'));

describe("an agent's trust for a worktree", () => {
  const configs = {
    claude: [
      '.claude.json',
      '{"projects": {"/main": {"hasTrustDialogAccepted": true}}}',
      '{"projects": {"/main": {"hasTrustDialogAccepted": true}, "/work tree": {"hasTrustDialogAccepted":true}}}',
    ],
    codex: [
      '.codex/config.toml',
      '# mine\r\n[projects."/main"]\r\ntrust_level = "trusted"',
      '# mine\r\n[projects."/main"]\r\ntrust_level = "trusted"\r\n\r\n[projects."/work tree"]\r\ntrust_level = "trusted"\r\n',
    ],
    gemini: [
      '.gemini/trustedFolders.json',
      '\uFEFF{\n  "/main": "TRUST_FOLDER"\n}\n',
      '\uFEFF{\n  "/main": "TRUST_FOLDER",\n  "/work tree": "TRUST_FOLDER"\n}\n',
    ],
  };
  for (const [id, [file, before, after]] of Object.entries(configs)) {
    it(`is offered once to ${id}, only if it trusts the main folder, and is written only when accepted`, async () => {
      const HOME = tempFolder({ [file]: before });
      const offerFor = async (main) => offerSameTrust(await manifestOf(id), { HOME }, main, '/work tree');
      assert.equal(await offerFor('/other'), undefined);
      const offer = await offerFor('/main');
      assert.equal(readFileSync(offer.file, 'utf8'), before);
      await offer.accept();
      assert.equal(readFileSync(offer.file, 'utf8'), after);
      assert.equal(await offerFor('/main'), undefined);
    });
  }
});
