// The benchmark's two yardsticks, as one extension.
import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import * as vscode from 'vscode';
import type { AgentCommand } from '../clients';

/** Thirty times a second, as Muster does. */
const FLUSH_MS = 33;

interface Update {
  sessionUpdate: string;
  title?: string;
  content?: { text?: string };
}
type Listener = (update: Update) => void;

/** Starts the load agent and returns `prompt(text, onUpdate)`. No validation, storage or error handling. */
async function startAgent() {
  const { command, args, env } = vscode.workspace.getConfiguration('baselines').get<AgentCommand>('agent')!;
  const child = spawn(command, args, { env: { ...process.env, ...env }, stdio: ['pipe', 'pipe', 'inherit'] });
  let listener: Listener;
  let settle: (result: { sessionId?: string }) => void;
  createInterface({ input: child.stdout }).on('line', (line) => {
    const message = JSON.parse(line);
    if (message.method) listener(message.params.update);
    else settle(message.result);
  });
  const call = (method: string, params: object) =>
    new Promise<{ sessionId?: string }>((resolve) => {
      settle = resolve;
      child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id: 1, method, params })}\n`);
    });
  await call('initialize', { protocolVersion: 1 });
  const { sessionId } = await call('session/new', { cwd: vscode.workspace.workspaceFolders![0]!.uri.fsPath });
  return (text: string, onUpdate: Listener) => {
    listener = onUpdate;
    return call('session/prompt', { sessionId, prompt: [{ type: 'text', text }] });
  };
}

const FLOOR_PAGE = `<body style="margin:0;height:100vh;display:flex;flex-direction:column">
<main style="flex:1;overflow:auto"></main><textarea aria-label="Prompt"></textarea>
<script>
  const host = acquireVsCodeApi(), log = document.querySelector('main'), box = document.querySelector('textarea');
  box.onkeydown = (event) => {
    if (event.key !== 'Enter') return;
    event.preventDefault();
    host.postMessage(box.value);
    box.value = '';
  };
  onmessage = ({ data }) => {
    log.append(Object.assign(document.createElement('p'), { textContent: data.slice(-2000) }));
    while (log.children.length > 30) log.firstChild.remove();
    log.scrollTop = log.scrollHeight;
  };
</script>`;

/** The least a webview client can do: show the last screenful as plain text, 30 times a second. */
function openFloor() {
  const { webview } = vscode.window.createWebviewPanel('floor', 'Floor', vscode.ViewColumn.Active, {
    enableScripts: true,
  });
  const agent = startAgent();
  let text = '';
  let timer: NodeJS.Timeout | undefined;
  const flush = () => {
    timer = text ? setTimeout(flush, FLUSH_MS) : undefined;
    if (text) void webview.postMessage(text);
    text = '';
  };
  webview.html = FLOOR_PAGE;
  webview.onDidReceiveMessage(async (typed) =>
    (await agent)(typed, (update) => {
      text += update.content?.text ?? '';
      if (!timer) flush();
    }),
  );
}

/** Feeds the same agent into VS Code's own chat view, through the API that chat extensions use. */
function nativeChat() {
  let agent: ReturnType<typeof startAgent> | undefined;
  const model = {
    id: 'load',
    name: 'Load',
    family: 'load',
    version: '1',
    maxInputTokens: 1e6,
    maxOutputTokens: 1e6,
    isDefault: true,
    isUserSelectable: true,
    capabilities: { toolCalling: true },
  };
  // The view answers only when this vendor has a default model; the model itself is never called.
  vscode.lm.registerLanguageModelChatProvider('copilot', {
    provideLanguageModelChatInformation: () => [model],
    async provideLanguageModelChatResponse() {},
    provideTokenCount: async () => 0,
  });
  vscode.chat.createChatParticipant('bench.load', async (request, _history, stream) => {
    await (
      await (agent ??= startAgent())
    )(request.prompt, (update) => {
      if (update.sessionUpdate === 'agent_message_chunk') stream.markdown(update.content!.text!);
      if (update.sessionUpdate === 'tool_call') stream.progress(update.title!);
    });
  });
}

export function activate() {
  vscode.commands.registerCommand('baselines.floor', openFloor);
  nativeChat();
}
