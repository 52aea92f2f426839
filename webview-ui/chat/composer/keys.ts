/** Safari ends a composition before it sends the key that ended it, with this code. */
const INPUT_METHOD_KEY_CODE = 229;

export const belongsToInputMethod = (event: KeyboardEvent): boolean =>
  event.isComposing || event.keyCode === INPUT_METHOD_KEY_CODE;

export const isPlainEnter = (event: KeyboardEvent): boolean =>
  event.key === 'Enter' && !event.shiftKey && !event.altKey && !belongsToInputMethod(event);

/** Replaces a stretch of the text as typing would, so that Undo takes it back. No newer API does that. */
export function typeInto(box: HTMLTextAreaElement, text: string, from = box.selectionStart, to = box.selectionEnd) {
  box.focus();
  box.setSelectionRange(from, to);
  document.execCommand('insertText', false, text);
}
