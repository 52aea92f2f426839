import { Failure } from '../../../src/core/notice';
import { MAX_PROMPT_CHARS, promptChars, type Attachment } from '../../../src/core/prompt';
import { TOO_LARGE, type ChatModel } from '../model/chat-model';

const BASE64_CHARS_PER_BYTE = 4 / 3;
const NOT_TEXT = /[\0\uFFFD]/;
/** VS Code's own type holds every dragged item, and the standard one only the first. */
const URI_LISTS = ['application/vnd.code.uri-list', 'text/uri-list'];

function base64Of(file: File): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).replace(/^[^,]*,?/, ''));
    reader.onerror = () => reject(new Failure(`${file.name} could not be read.`, { detail: reader.error?.message }));
    reader.readAsDataURL(file);
  });
}

async function attachmentOf(file: File): Promise<Attachment> {
  const { name, type } = file;
  const kind = /^image\/(?!svg)/.test(type) ? 'image' : type.startsWith('audio/') ? 'audio' : 'blob';
  // A page is not told where a file came from.
  const uri = `attachment:${encodeURIComponent(name)}`;
  if (kind !== 'blob') return { kind, name, mimeType: type, data: await base64Of(file) };
  const text = await file.text();
  if (!NOT_TEXT.test(text)) return { kind: 'text', name, uri, text };
  return { kind, name, uri, mimeType: type || 'application/octet-stream', data: await base64Of(file) };
}

export function attachFiles(chat: ChatModel, files: File[]): void {
  const chars = files.reduce((sum, { size }) => sum + size * BASE64_CHARS_PER_BYTE, 0);
  if (promptChars(chat.draft.prompt.value) + chars > MAX_PROMPT_CHARS) chat.problem.value = TOO_LARGE;
  else chat.attach(Promise.all(files.map(attachmentOf)));
}

/** The handlers that make the whole chat take dropped files. */
export function fileDrop(chat: ChatModel) {
  const accepts = ({ dataTransfer }: DragEvent) =>
    !chat.get('foreign') &&
    dataTransfer?.types.some((type) => type === 'Files' || (chat.host.value.editor && URI_LISTS.includes(type)));
  function take(event: DragEvent): boolean {
    if (!accepts(event)) return false;
    event.preventDefault();
    // Otherwise VS Code takes the drag for itself.
    event.stopPropagation();
    return true;
  }
  return {
    onDragEnter: take,
    onDragOver: take,
    onDrop(event: DragEvent) {
      if (!take(event)) return;
      const data = event.dataTransfer!;
      const list = URI_LISTS.map((type) => data.getData(type)).find(Boolean) ?? '';
      const uris = list.split(/\r?\n/).filter((line) => line && !line.startsWith('#'));
      if (data.files.length) attachFiles(chat, [...data.files]);
      else chat.attach(Promise.all(uris.map((uri) => chat.calls.call('attach', uri))).then((lists) => lists.flat()));
      chat.focusWanted.fire();
    },
  };
}
