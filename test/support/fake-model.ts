// A scripted model on loopback that speaks every vendor's API.
import { type ChatCompletionRequest, type Fixture, LLMock } from '@copilotkit/aimock';
import { join } from 'node:path';
import type { AgentName } from './agent-setups';

type Message = ChatCompletionRequest['messages'][number];
export type ToolCall = [name: string, input: object];

/** The tool calls that edit hello.txt and then write shell.txt, in each agent's own vocabulary. */
function turnCalls(agent: AgentName, project: string): ToolCall[] {
  const file = join(project, 'hello.txt');
  const description = 'Write a marker file';
  const shell = { command: 'echo ran > shell.txt && cat hello.txt', description };
  const edit = { file_path: file, old_string: 'world', new_string: 'agent' };
  const patch = '*** Begin Patch\n*** Update File: hello.txt\n@@\n-hello world\n+hello agent\n*** End Patch';
  // prettier-ignore
  const calls: Record<AgentName, ToolCall[]> = {
    claude: [['Read', { file_path: file }], ['Edit', edit], ['Bash', shell]],
    codex: [
      ['exec_command', { cmd: `apply_patch <<'PATCH'\n${patch}\nPATCH` }],
      ['exec_command', { cmd: shell.command, sandbox_permissions: 'require_escalated', justification: description }],
    ],
    gemini: [['replace', { ...edit, instruction: 'Greet the agent' }], ['run_shell_command', shell]],
    opencode: [['edit', { filePath: file, oldString: 'world', newString: 'agent' }], ['bash', shell]],
    qwen: [['read_file', { file_path: file }], ['edit', edit], ['run_shell_command', shell]],
    copilot: [['edit', { path: file, old_str: 'world', new_str: 'agent' }], ['bash', shell]],
  };
  return calls[agent];
}

export class FakeModel {
  /** The aimock server, for `getRequests()`, `prependFixture()` and `nextRequestError()`. */
  readonly mock = new LLMock({ host: '127.0.0.1', port: 0 });
  private readonly keywords: string[] = [];

  get url(): string {
    return this.mock.url;
  }

  /** Answers whenever `keyword` is the newest of all keywords in the user's messages. */
  on(keyword: string, fixture: Omit<Fixture, 'match'>): void {
    this.keywords.push(keyword);
    // Side requests, such as for a title, offer no tools and must not be given the script.
    const predicate = ({ tools, messages }: ChatCompletionRequest) =>
      Boolean(tools?.length) && messages.map(this.keywordOf).findLast(Boolean) === keyword;
    this.mock.prependFixture({ ...fixture, match: { predicate } });
  }

  /** Answers `keyword` with these tool calls, one after another, and then with "All done." */
  onToolCalls(keyword: string, calls: ToolCall[], opening?: string): void {
    this.on(keyword, {
      response: ({ messages }: ChatCompletionRequest) => {
        const turn = messages.slice(messages.findLastIndex(this.keywordOf));
        const done = turn.filter((message) => message.tool_calls?.length).length;
        const call = calls[done];
        if (!call) return { content: 'All done.' };
        const toolCalls = [{ name: call[0], arguments: JSON.stringify(call[1]) }];
        return done === 0 && opening ? { content: opening, toolCalls } : { toolCalls };
      },
    });
  }

  stop(): Promise<void> {
    return this.mock.stop();
  }

  private readonly keywordOf = ({ role, content }: Message): string | undefined => {
    const text = role === 'user' ? JSON.stringify(content ?? '') : '';
    const present = this.keywords.filter((keyword) => text.includes(keyword));
    return present.sort((a, b) => text.lastIndexOf(a) - text.lastIndexOf(b)).at(-1);
  };
}

/**
 * A model for one agent that works in `project`. It knows these keywords:
 *
 * - `[turn]`: text, an edit of hello.txt ("world" becomes "agent"), a command that writes shell.txt, then "All done."
 * - `[slow]`: a long, slow stream of text to cancel.
 * - `[ping]`: "Pong."
 */
export async function startFakeModel(agent: AgentName, project: string): Promise<FakeModel> {
  const model = new FakeModel();
  const manyWords = Array.from({ length: 400 }, (_, index) => `word${index}`).join(' ');
  model.mock.addFixture({ match: { predicate: () => true }, response: { content: 'Scripted session' } });
  model.onToolCalls('[turn]', turnCalls(agent, project), 'I will edit the file and then run a command.');
  model.on('[slow]', { response: { content: manyWords }, latency: 200 });
  model.on('[ping]', { response: { content: 'Pong.' } });
  await model.mock.start();
  return model;
}
