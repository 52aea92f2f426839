import assert from 'node:assert/strict';
import { usualPlace } from '../../../src/catalog/locate-ide';
import { powerShell, variableIn } from '../../../src/system/env';
import { whenNotInUse } from '../../../src/system/files';
import { withSavedPath } from '../../../src/system/login-env';
import { isOnOtherShare, withUsualDrive } from '../../../src/system/paths';
import { pathFrom } from '../../../src/system/real-path';

const UNIX = ['linux', 'darwin'] as const;

describe('What differs between systems', () => {
  it('variables have any letter case on Windows alone', () => {
    const env = { PROGRAMFILES: 'C:\\Program Files', SYSTEMROOT: 'D:\\Win' };
    assert.equal(variableIn(env, 'ProgramFiles', 'win32'), 'C:\\Program Files');
    for (const platform of UNIX) assert.equal(variableIn(env, 'ProgramFiles', platform), undefined);
    assert.equal(powerShell('', env).command, 'D:\\Win\\System32\\WindowsPowerShell\\v1.0\\powershell.exe');
  });

  it('a folder that a Windows installer has saved joins PATH', () => {
    assert.deepEqual(
      withSavedPath({ PATH: 'C:\\venv;C:\\Windows' }, 'C:\\Windows;\r\nC:\\Users\\Zoë\\.local\\bin\r\n'),
      {
        PATH: 'C:\\venv;C:\\Windows;C:\\Users\\Zoë\\.local\\bin',
      },
    );
  });

  it('a drive is spelled as Windows spells it', () => {
    assert.deepEqual(['c:\\code', '\\\\host\\c', '/c:/code'].map(withUsualDrive), [
      'C:\\code',
      '\\\\host\\c',
      '/c:/code',
    ]);
  });

  it('a path with no drive is on the drive of its folder', () => {
    const onWindows = ['\\tmp', '/tmp', 'a\\..\\b', 'E:\\x'].map((path) => pathFrom('D:\\code', path, 'win32'));
    assert.deepEqual(onWindows, ['D:\\tmp', 'D:\\tmp', 'D:\\code\\a\\..\\b', 'E:\\x']);
    for (const platform of UNIX) {
      assert.deepEqual(
        [pathFrom('/code', '/tmp', platform), pathFrom('/code', 'a/..', platform)],
        ['/tmp', '/code/a/..'],
      );
    }
  });

  it('a share is another machine’s unless the folder is on it', () => {
    const wsl = '\\\\wsl.localhost\\Debian';
    assert.equal(isOnOtherShare('//WSL.localhost/debian/etc', `${wsl}\\home`, 'win32'), false);
    assert.equal(isOnOtherShare(`${wsl}\\etc`, wsl, 'win32'), false);
    assert.equal(isOnOtherShare('\\\\host\\share\\x', wsl, 'win32'), true);
    assert.equal(isOnOtherShare('\\\\?\\UNC\\host\\share', 'C:\\code', 'win32'), true);
    assert.equal(isOnOtherShare('D:\\x', 'C:\\code', 'win32'), false);
    for (const platform of UNIX) assert.equal(isOnOtherShare('//host/share', '/code', platform), false);
  });

  it('an IDE is looked for in the user’s profile, wherever that is', () => {
    assert.equal(usualPlace('C:\\Users\\*\\AppData\\Code.exe', 'D:\\ann.CORP'), 'D:\\ann.CORP\\AppData\\Code.exe');
  });

  it('a rename waits for a file that is in use on Windows alone', async () => {
    const failing =
      (...codes: string[]) =>
      async () => {
        const code = codes.shift();
        if (code) throw Object.assign(new Error(code), { code });
        return 'renamed';
      };
    assert.equal(await whenNotInUse(failing('EPERM', 'EBUSY'), 'win32'), 'renamed');
    await assert.rejects(whenNotInUse(failing('ENOSPC'), 'win32'), /ENOSPC/);
    for (const platform of UNIX) await assert.rejects(whenNotInUse(failing('EPERM'), platform), /EPERM/);
  });
});
