import { valueNameOf, type SessionOption } from '../../../src/core/state';
import { Button } from '../../shared/button';
import { Icon } from '../../shared/icon';
import { useChat } from '../context';
import { MenuButton } from '../menu';

const ICONS = new Map([
  ['mode', 'shield'],
  ['model', 'sparkle'],
  ['thought_level', 'lightbulb'],
  ['collaboration_mode', 'organization'],
]);

function Picker({ option }: { option: SessionOption }) {
  const chat = useChat();
  const { id, name, description, category = '', value, choices } = option;
  const disabled = chat.get('foreign');
  const set = (chosen: string | boolean) => chat.calls.tell('setOption', id, chosen);
  if (!choices) {
    const icon = value ? 'pass-filled' : 'circle-large';
    return (
      <Button
        kind="quiet"
        icon={icon}
        role="switch"
        aria-checked={value === true}
        title={description}
        disabled={disabled}
        onClick={() => set(!value)}
      >
        <span class="ellipsis">{name}</span>
      </Button>
    );
  }
  const entries = choices.map((choice) => ({
    label: choice.name,
    description: choice.description,
    group: choice.group ?? name,
    checked: choice.value === value,
    run: () => set(choice.value),
  }));
  const icon = ICONS.get(category);
  const label = `${name}: ${valueNameOf(option)}`;
  return (
    <MenuButton
      class="button quiet picker"
      label={label}
      title={description ?? label}
      disabled={disabled}
      entries={entries}
    >
      {icon && <Icon name={icon} />}
      <span class="ellipsis">{icon ? valueNameOf(option) : label}</span>
    </MenuButton>
  );
}

/** The mode, the model and every other choice that the agent offers. */
export function Options() {
  return useChat()
    .get('options')
    .map((option) => <Picker key={option.id} option={option} />);
}
