import type { Editor } from '../editor';

export function register(_editor: Editor): void {}
