import type * as acp from '@agentclientprotocol/sdk/unstable';
import type { SessionContext } from '../../core/runtime';
import type { SessionOption } from '../../core/state';
import { list, text } from './loose';

/** What the answer that opens a session says of its options. `models` has left the schema, but not the agents. */
export interface Offer extends Pick<acp.NewSessionResponse, 'modes' | 'configOptions'> {
  models?: {
    currentModelId: string;
    availableModels: { modelId: string; name: string; description?: string }[];
  } | null;
}

type Choice = NonNullable<SessionOption['choices']>[number];

const choice = (value: string, named: { name: string; description?: string | null }, group?: string): Choice[] =>
  text(value) === undefined
    ? []
    : [{ value, name: text(named.name) ?? value, description: text(named.description), group }];

function fromConfig(option: acp.SessionConfigOption): SessionOption[] {
  const { id, currentValue: value } = option;
  if (!text(id) || typeof value !== (option.type === 'boolean' ? 'boolean' : 'string')) return [];
  const category = text(option.category) ?? (id === 'mode' || id === 'model' ? id : undefined);
  const common = { id, name: text(option.name) ?? id, description: text(option.description), category, value };
  if (option.type === 'boolean') return [common];
  if (option.type !== 'select') return [];
  const choices = list<acp.SessionConfigSelectOption | acp.SessionConfigSelectGroup>(option.options).flatMap((entry) =>
    typeof entry === 'object' && 'options' in entry
      ? list(entry.options).flatMap((inner) => choice(inner.value, inner, text(entry.name)))
      : choice(entry.value, entry),
  );
  return [{ ...common, choices }];
}

/** A session's config options, with its modes and models of older agents in the same form. */
export class Options {
  private config: SessionOption[] = [];
  private older: SessionOption[] = [];

  get all(): SessionOption[] {
    const lacking = ({ category }: SessionOption) => !this.config.some((option) => option.category === category);
    return [...this.older.filter(lacking), ...this.config];
  }

  offer({ modes, models, configOptions }: Offer): void {
    if (configOptions) this.config = list(configOptions).flatMap(fromConfig);
    const older = (id: string, name: string, value: string, choices: Choice[]) => {
      if (choices.length) this.older.push({ id, name, category: id, value: text(value) ?? '', choices });
    };
    const modeChoices = list(modes?.availableModes).flatMap((mode) => choice(mode.id, mode));
    const modelChoices = list(models?.availableModels).flatMap((model) => choice(model.modelId, model));
    if (modes) older('mode', 'Mode', modes.currentModeId, modeChoices);
    if (models) older('model', 'Model', models.currentModelId, modelChoices);
  }

  /** Whether it is set through `session/set_config_option`. */
  isConfig(id: string): boolean {
    return this.config.some((option) => option.id === id);
  }

  set(id: string, value: string | boolean): void {
    const change = (option: SessionOption) => (option.id === id ? { ...option, value } : option);
    this.config = this.config.map(change);
    this.older = this.older.map(change);
  }

  setMode(modeId: string): void {
    const mode = this.all.find((option) => option.category === 'mode' && offers(option, modeId));
    if (mode) this.set(mode.id, modeId);
  }

  /** The option to which an earlier choice applies, if that is still offered and not yet in force. */
  toRestore({ id, category, value }: SessionContext['options'][number]): SessionOption | undefined {
    const { all } = this;
    const option = all.find((each) => each.id === id) ?? all.find((each) => category && each.category === category);
    return option && option.value !== value && offers(option, value) ? option : undefined;
  }
}

export const offers = ({ choices }: SessionOption, value: string | boolean): boolean =>
  choices ? choices.some((choice) => choice.value === value) : typeof value === 'boolean';

export const configValue = (configId: string, value: string | boolean) =>
  typeof value === 'boolean' ? { configId, type: 'boolean' as const, value } : { configId, value };
