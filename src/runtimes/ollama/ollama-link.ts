import { randomUUID } from 'node:crypto';
import type { ChatResponse, Message } from 'ollama/browser';
import type { StopReason } from '../../core/events';
import { Failure } from '../../core/notice';
import type { Prompt } from '../../core/prompt';
import type { Link, SessionContext } from '../../core/runtime';
import { conversation } from './conversation';
import { clientFor, explain, listModels, type Model } from './server';
import type { OllamaSettings } from './settings';

const MODEL_OPTION = 'model';

/** A chat with a model server. It has no tools, so it never asks for anything or touches a file. */
export class OllamaLink implements Link {
  readonly resumable = true;
  readonly accepts = { image: true };
  readonly forksAtCursor = true;
  private models: Model[] = [];
  private model?: string;
  private turn?: { stop: AbortController; ended: Promise<void> };

  constructor(
    private readonly context: SessionContext,
    private readonly readSettings: () => Promise<OllamaSettings>,
  ) {
    const chosen = context.options.find(({ id }) => id === MODEL_OPTION)?.value;
    this.model = typeof chosen === 'string' ? chosen : undefined;
  }

  /** Reads the settings and the server's models anew, since either may have changed between two prompts. */
  async refresh(): Promise<OllamaSettings> {
    const settings = await this.readSettings();
    try {
      this.models = await listModels(settings.host, this.context.signal);
    } catch (error) {
      throw explain(error, settings.host);
    }
    const offered = (wanted?: string) => this.models.find(({ name }) => name === wanted || name === `${wanted}:latest`);
    const wanted = this.model ?? settings.model;
    const { name } = offered(this.model) ?? offered(settings.model) ?? this.models[0]!;
    if (wanted && !offered(wanted)) {
      const title = `Ollama does not have ${wanted}, so this chat uses ${name}.`;
      this.context.emit({ type: 'banner', key: MODEL_OPTION, notice: { severity: 'warning', title } });
    }
    this.choose(name);
    return settings;
  }

  async prompt(prompt: Prompt): Promise<void> {
    const { context } = this;
    const [settings, messages] = await Promise.all([
      this.refresh(),
      context.history().then((items) => conversation(items, prompt)),
    ]);
    if (settings.systemPrompt) messages.unshift({ role: 'system', content: settings.systemPrompt });
    context.signal.throwIfAborted();
    context.emit({ type: 'prompt', prompt, cursor: randomUUID() });
    const stop = new AbortController();
    const signal = AbortSignal.any([stop.signal, context.signal]);
    const ended = this.reply(settings, messages, signal).then(
      (reason) => context.emit({ type: 'turn-end', reason }),
      (error) => {
        if (signal.aborted) context.emit({ type: 'turn-end', reason: 'cancelled' });
        else context.emit({ type: 'turn-end', reason: 'failed', notice: explain(error, settings.host).notice });
      },
    );
    this.turn = { stop, ended };
  }

  answer(): void {}

  async cancel(): Promise<void> {
    this.turn?.stop.abort();
    await this.turn?.ended;
  }

  close(): Promise<void> {
    return this.cancel();
  }

  async setOption(id: string, value: string | boolean): Promise<void> {
    const model = id === MODEL_OPTION && this.models.find(({ name }) => name === value);
    if (!model) throw new Failure(`Ollama has no ${id} "${value}".`);
    this.context.emit({ type: 'banner', key: MODEL_OPTION });
    this.choose(model.name);
  }

  /** The transcript is all there is to copy, and the session does that. */
  async fork(): Promise<string> {
    return randomUUID();
  }

  private choose(value: string): void {
    this.model = value;
    const choices = this.models.map((model) => ({ ...model, value: model.name }));
    const options = [{ id: MODEL_OPTION, name: 'Model', category: 'model', value, choices }];
    this.context.emit({ type: 'report', report: { options } });
  }

  private async reply(
    { host, request }: OllamaSettings,
    messages: Message[],
    signal: AbortSignal,
  ): Promise<StopReason> {
    const { emit } = this.context;
    const say = (role: 'agent' | 'thought', text: unknown) =>
      text && typeof text === 'string' && emit({ type: 'text', role, text });
    let last: ChatResponse | undefined;
    for await (last of await clientFor(host, signal).chat({ ...request, model: this.model!, messages, stream: true })) {
      signal.throwIfAborted();
      say('thought', last.message?.thinking);
      say('agent', last.message?.content);
    }
    const used = last?.prompt_eval_count && last.prompt_eval_count + (last.eval_count ?? 0);
    if (used && typeof used === 'number')
      emit({ type: 'report', report: { usage: { used, size: request.options?.num_ctx } } });
    return last?.done_reason === 'length' ? 'max_tokens' : 'end_turn';
  }
}
