import assert from 'node:assert/strict';
import { describeRule, judge, readRules } from '../../../src/core/rules';
import { bypassesChecks, unaskingOption } from '../../../src/core/rules-modes';

const HERE = { folder: '/code/[app]', home: '/home/u', paths: [], suspects: [] };
const onCommand = (rules, command, rest = {}) => judge(rules, { ...HERE, kind: 'execute', command, ...rest }).action;
const onFiles = (rules, ...paths) => judge(rules, { ...HERE, kind: 'edit', paths }).action;
const allow = (command) => ({ action: 'allow', command });

describe('rules for commands', () => {
  const rules = [
    ...['git status', 'git *', 'npm run test:*', 'ls *', 'echo *'].map(allow),
    { action: 'deny', command: 'git push' },
    { action: 'deny', command: 'rm' },
    { action: 'ask', command: 'git commit' },
  ];
  const expected = {
    allow: [
      'git status',
      "  git   'status' ",
      'ls',
      'ls -la src | git status; ls *.ts\n',
      'npm run test:unit',
      'echo "a && b" \'$(x)\' \\>',
      "/bin/bash -lc 'git status && ls'",
      `/bin/zsh -lc "git log --format='%h %s' HEAD~3 | echo 'it'\\''s'"`,
      'echo "two\nlines # and; more"',
      'ls &&\n  git status',
    ],
    ask: [
      '',
      'git status && touch x',
      'git status\ntouch x',
      'git status & touch x',
      'ls > x',
      'ls 2>&1',
      'ls $(touch x)',
      'ls `touch x`',
      'ls "$HOME"',
      'ls <(x)',
      'ls {a,b}',
      '(ls)',
      "ls 'open",
      'ls # x',
      'ls\rtouch x',
      'ls \\\nx',
      'PAGER=x git status',
      'env PAGER=x git status',
      'export PATH=.; git status',
      'cd .. && git status',
      'ls |& touch x',
      'ls || touch x',
      "echo <<'END'\nls\nEND",
      "bash -lc 'ls > x'",
      'bash -lc "ls \\$(touch x)"',
      './git status',
      'npm run test:unit extra',
      'git commit -m x',
      'git -C . push',
      "./sh -c 'ls'",
      "bash -c 'ls' x",
      "sh -c 'ls; touch x'",
      `ls ${'a '.repeat(100_000)}`,
    ],
    deny: [
      'git push',
      'git status; git push origin main',
      '/bin/rm -rf x',
      'RM x',
      "r''m x",
      'A=1 rm x',
      'sudo -u root rm x',
      'ls | xargs rm',
      'rm $X',
      'ls $(rm x)',
      'ls "$(rm x)"',
      'git push > log',
      'cd app && git push 2>&1 | tail',
      'ls & rm x',
      'git \\\n  push',
      "sh -c 'rm x'",
      "sudo sh -c 'ls; rm x'",
      'if true; then rm x; fi',
    ],
  };
  for (const [action, commands] of Object.entries(expected)) {
    it(`gives ${action} where it should`, () => {
      assert.deepEqual(
        commands.filter((command) => onCommand(rules, command) !== action),
        [],
      );
    });
  }

  it('allows nothing by default, and no more words than the pattern has', () => {
    assert.equal(onCommand([], 'ls'), 'ask');
    assert.equal(onCommand([allow('git status')], 'git status --short'), 'ask');
  });

  it('needs the real command of a shell', () => {
    const anyCommand = [{ action: 'allow', kind: 'execute' }];
    assert.deepEqual(
      ['make', 'make > x', undefined].map((command) => onCommand(anyCommand, command)),
      ['allow', 'ask', 'ask'],
    );
    assert.equal(onCommand([allow('ls')], 'ls', { kind: 'other' }), 'ask');
    assert.equal(onCommand([{ action: 'allow', kind: 'read' }], 'cat a; touch b', { kind: 'read' }), 'ask');
    assert.equal(onCommand([{ action: 'allow', path: '**' }], 'touch a', { paths: ['/code/[app]/a'] }), 'ask');
  });

  it('on Windows asks about whatever its shells read differently', () => {
    const commands = ['ls a', "ls 'a & calc'", 'ls %X%', 'ls a\\; calc', 'ls ^a'];
    assert.deepEqual(
      commands.map((command) => onCommand(rules, command, { windows: true })),
      ['allow', 'ask', 'ask', 'ask', 'ask'],
    );
  });

  it('refuses on Windows by any path to the program and behind its shells', () => {
    const denying = [...rules, { action: 'deny', command: '.\\deploy.ps1' }];
    const commands = [
      'C:\\Git\\cmd\\git.exe push',
      '& "C:\\Program Files\\Git\\cmd\\git.exe" push',
      'PowerShell.exe -NoProfile -Command "git status; git push"',
      'CMD /c git push',
      'wsl git push',
      'cd app; .\\scripts\\deploy.ps1',
    ];
    assert.deepEqual(
      commands.filter((command) => onCommand(denying, command, { windows: true }) !== 'deny'),
      [],
    );
  });

  it('allows by a quoted star only a star', () => {
    const stars = ["rm '*'", 'find . -name "*.ts"', 'cat \\*'].map(allow);
    const commands = ['rm *', 'rm -rf src', "find . -name '*.ts'", 'find . -name a.ts', 'cat a'];
    assert.deepEqual(
      commands.map((command) => onCommand(stars, command)),
      ['allow', 'ask', 'allow', 'ask', 'ask'],
    );
    assert.equal(onCommand([{ action: 'deny', command: "cat '*.pem'" }], 'cat key.pem'), 'deny');
  });

  it("does not allow a command by the agent's list of its files", () => {
    const inSource = [{ ...allow('cat *'), path: './src' }];
    assert.equal(onCommand(inSource, 'cat src/a ../secret', { paths: ['/code/[app]/src/a'] }), 'ask');
  });

  it('names each rule that took part', () => {
    const verdict = judge(rules, { ...HERE, kind: 'execute', command: 'git status && ls && ls' });
    assert.deepEqual(verdict.rules.map(describeRule), ['allow "git status"', 'allow "ls *"']);
  });
});

describe('rules for paths', () => {
  const rules = [
    { action: 'allow', kind: 'edit', path: './src/' },
    { action: 'allow', kind: 'edit', path: '*.md' },
    { action: 'deny', path: '.env*' },
    { action: 'deny', path: '~/.ssh' },
    { action: 'ask', path: '/code/*/src/generated' },
  ];
  const expected = {
    '/code/[app]/src/deep/.a.ts': 'allow',
    '/code/[app]/docs/a.md': 'allow',
    '/code/[app]/lib/src/a.ts': 'ask',
    '/code/[app]/SRC/a.ts': 'ask',
    '/code/[app]-2/src/a.ts': 'ask',
    '/code/a/src/a.ts': 'ask',
    '/elsewhere/a.md': 'ask',
    '/code/[app]/src/generated/a.ts': 'ask',
    '/code/[app]/src/.ENV.local': 'deny',
    '/elsewhere/.env': 'deny',
    '/home/u/.ssh/config': 'deny',
  };
  it('matches the resolved path', () => {
    assert.deepEqual(Object.fromEntries(Object.keys(expected).map((path) => [path, onFiles(rules, path)])), expected);
  });

  it('allows only if every file is covered, and there is one', () => {
    assert.equal(onFiles(rules, '/code/[app]/src/a.ts', '/code/[app]/a.md'), 'allow');
    assert.equal(onFiles(rules, '/code/[app]/src/a.ts', '/code/[app]/a.ts'), 'ask');
    assert.equal(onFiles(rules), 'ask');
  });

  it('asks about an edit that names no file while a rule guards some', () => {
    const anyEdit = { action: 'allow', kind: 'edit' };
    assert.deepEqual([onFiles([anyEdit]), onFiles([anyEdit, { action: 'deny', path: '.env' }])], ['allow', 'ask']);
  });

  it('reads a pattern that starts above the folder', () => {
    const above = [
      { action: 'deny', path: '../secrets' },
      { action: 'allow', path: './../lib/' },
    ];
    const files = ['/code/secrets/a', '/code/lib/a', '/code/[app]/lib/a', '/lib/a'];
    assert.deepEqual(
      files.map((file) => onFiles(above, file)),
      ['deny', 'allow', 'ask', 'ask'],
    );
  });

  it('reads Windows paths', () => {
    const subject = { ...HERE, kind: 'edit', folder: 'C:/App', paths: ['c:/app/SRC/lib/a.ts'], windows: true };
    for (const path of ['src\\lib', 'C:\\App\\src'])
      assert.equal(judge([{ action: 'allow', path }], subject).action, 'allow');
  });
});

describe('the rules setting', () => {
  it('is read in any letter case, and each mistake is named', () => {
    const { rules, problems } = readRules([
      { Action: 'Deny ', kind: 'Edit' },
      { action: 'allow' },
      { action: 'allow', comand: 'ls' },
      { action: 'permit', kind: 'read' },
      { action: 'allow', command: 'a && b' },
      { action: 'allow', kind: 'read', folder: 'app' },
      'ls',
    ]);
    assert.deepEqual(rules, [{ action: 'deny', kind: 'edit' }]);
    assert.deepEqual(problems, [
      'Rule 2 needs a "kind", a "command" or a "path".',
      'Rule 3 has the unknown field "comand".',
      'Rule 4 needs an "action" of allow, ask or deny.',
      'Rule 5 needs a single plain command as its "command".',
      'Rule 6 needs a full path as its "folder".',
      'Rule 7 must be an object.',
    ]);
  });
});

describe('modes', () => {
  const mode = (value) => ({ id: 'mode', category: 'mode', value });
  const kindOf = (option) => (bypassesChecks(option) ? 'bypasses' : unaskingOption([option]) ? 'may not ask' : 'asks');
  const expected = {
    asks: ['default', 'plan', 'read-only']
      .map(mode)
      .concat({ id: 'allow_all', value: 'off' }, { id: 'model', value: 'x' }),
    'may not ask': ['auto', 'acceptEdits', 'autoEdit', 'agent', 'build', 'workspace-write'].map(mode),
    bypasses: ['bypassPermissions', 'yolo', 'agent-full-access', 'https://a.example/modes#autopilot']
      .map(mode)
      .concat(
        { id: 'allow_all', value: 'on' },
        { id: 'auto_approve', value: true },
        { id: 'p', name: 'Brave Mode', value: true },
        { ...mode('3'), choices: [{ value: '3', name: 'Full Access' }] },
      ),
  };
  it("tells the main agents' modes apart", () => {
    for (const [kind, options] of Object.entries(expected))
      assert.deepEqual(
        options.filter((option) => kindOf(option) !== kind),
        [],
      );
  });
});
