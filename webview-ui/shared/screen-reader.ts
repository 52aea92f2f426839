/** VS Code says so in `editor.accessibilitySupport`'s screen reader mode. A browser never does. */
export const usesScreenReader = (): boolean => document.body.classList.contains('vscode-using-screen-reader');
