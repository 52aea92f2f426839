import { join } from 'node:path';
import * as vscode from 'vscode';

const iconFor = (theme: string) => vscode.Uri.file(join(__dirname, '../media', `tab-${theme}.svg`));

export const tabIcon = () => ({ light: iconFor('light'), dark: iconFor('dark') });
