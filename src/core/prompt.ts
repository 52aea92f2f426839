export type Attachment =
  /** `data` is base64. It is empty in an item whose body has not travelled yet. */
  | { kind: 'image' | 'audio' | 'blob'; name: string; mimeType: string; data: string; uri?: string }
  /** A file or folder that the agent reads for itself. */
  | { kind: 'link'; name: string; uri: string }
  /** Text as the user sees it: a selection, an unsaved file, Problems, terminal output. */
  | { kind: 'text'; name: string; uri: string; text: string };

export interface Prompt {
  text: string;
  attachments?: Attachment[];
  /** Muster's own words to the agent, such as what was undone. Sent ahead of the text and not shown as the user's. */
  preamble?: string;
}

/** Characters in one prompt, attachments included. Above any model's context, and below ACP's 32 MiB line. */
export const MAX_PROMPT_CHARS = 24_000_000;

export const attachmentChars = (attachment: Attachment): number =>
  'data' in attachment ? attachment.data.length : attachment.kind === 'text' ? attachment.text.length : 0;

export const promptChars = ({ text, attachments = [] }: Prompt): number =>
  attachments.reduce((sum, attachment) => sum + attachmentChars(attachment), text.length);

export const isBlank = ({ text, attachments }: Prompt): boolean => !text.trim() && !attachments?.length;
