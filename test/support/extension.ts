import { tempFolder } from './temp';

/** An unpacked extension that runs `code` from the start, for `openWorkbench`'s `extensions`. */
export const extensionOf = (name: string, code: string): string =>
  tempFolder({
    'package.json': {
      name,
      publisher: 'test',
      version: '1.0.0',
      engines: { vscode: '^1.105.0' },
      main: 'main.js',
      activationEvents: ['*'],
    },
    'main.js': code,
  });
