import { useId, useState } from 'preact/hooks';
import type { FormField, FormValue, Request } from '../../../src/core/requests';
import { Button } from '../../shared/button';
import type { CardProps } from './requests';

type Values = Record<string, FormValue | undefined>;

interface FieldProps {
  field: FormField;
  value: FormValue | undefined;
  onChange(value: FormValue | undefined): void;
}

function countProblem({ required, min = required ? 1 : 0, max = Infinity }: FormField, count: number): string {
  if (count < min && (required || count > 0)) return `Choose at least ${min}.`;
  return count > max ? `Choose at most ${max}.` : '';
}

function Choices({ field, value, onChange }: FieldProps) {
  const group = useId();
  const several = field.type === 'multi-select';
  const chosen = [value ?? []].flat().map(String);
  const problem = several ? countProblem(field, chosen.length) : '';
  const toggled = (one: string) => (chosen.includes(one) ? chosen.filter((other) => other !== one) : [...chosen, one]);
  return (
    <fieldset class="form-field">
      <legend>
        <Caption field={field} />
      </legend>
      {field.choices?.map((choice) => (
        <label class="choice">
          <input
            type={several ? 'checkbox' : 'radio'}
            ref={(input) => input?.setCustomValidity(problem)}
            name={group}
            required={field.required && !several}
            checked={chosen.includes(choice.value)}
            onChange={() => onChange(several ? toggled(choice.value) : choice.value)}
          />
          <span>
            {choice.name}
            {choice.description && <small>{choice.description}</small>}
          </span>
        </label>
      ))}
    </fieldset>
  );
}

function Caption({ field: { title, description, required } }: { field: FormField }) {
  return (
    <span>
      {title}
      {required && <span aria-hidden="true"> *</span>}
      {description && <small>{description}</small>}
    </span>
  );
}

function Field(props: FieldProps) {
  const { field, value, onChange } = props;
  const { type, required, min, max } = field;
  if (type === 'select' || type === 'multi-select') return <Choices {...props} />;
  if (type === 'boolean') {
    return (
      <label class="choice">
        <input type="checkbox" checked={value === true} onChange={(event) => onChange(event.currentTarget.checked)} />
        <Caption field={field} />
      </label>
    );
  }
  const common = { class: 'field', required, defaultValue: field.default?.toString() };
  return (
    <label class="form-field">
      <Caption field={field} />
      {type === 'string' ? (
        <input {...common} minLength={min} maxLength={max} onInput={(event) => onChange(event.currentTarget.value)} />
      ) : (
        <input
          {...common}
          type="number"
          step={type === 'integer' ? 1 : 'any'}
          min={min}
          max={max}
          onInput={({ currentTarget }) => onChange(currentTarget.value ? currentTarget.valueAsNumber : undefined)}
        />
      )}
    </label>
  );
}

const isGiven = (value: FormValue | undefined): value is FormValue =>
  value !== undefined && value !== '' && !(Array.isArray(value) && !value.length);

export function RequestForm({ request: { fields }, answer }: CardProps<Extract<Request, { kind: 'form' }>>) {
  const [values, setValues] = useState<Values>(() =>
    Object.fromEntries(
      fields.map((field) => [field.name, field.default ?? (field.type === 'boolean' ? false : undefined)]),
    ),
  );
  function submit(event: Event) {
    event.preventDefault();
    const given = Object.entries(values).filter((entry): entry is [string, FormValue] => isGiven(entry[1]));
    answer({ kind: 'accept', values: Object.fromEntries(given) });
  }
  return (
    <form onSubmit={submit}>
      <div class="request-body">
        {fields.map((field) => (
          <Field
            field={field}
            value={values[field.name]}
            onChange={(value) => setValues((before) => ({ ...before, [field.name]: value }))}
          />
        ))}
      </div>
      <div class="buttons">
        <Button kind="primary" type="submit">
          Submit
        </Button>
        <Button onClick={() => answer({ kind: 'decline' })}>Decline</Button>
      </div>
    </form>
  );
}
