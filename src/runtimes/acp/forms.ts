import type { ElicitationSchema } from '@agentclientprotocol/sdk/unstable';
import type { FormField, FormValue } from '../../core/requests';
import { list, number, oneOf, record, text } from './loose';

function choicesOf(schema: Record<string, unknown>): FormField['choices'] {
  const titled = list((schema.oneOf ?? schema.anyOf) as unknown[]).map(record);
  const choices = titled.length ? titled : list(schema.enum as unknown[]).map((value) => record({ const: value }));
  if (!choices.length) return undefined;
  return choices.map((choice) => ({
    value: String(choice.const),
    name: text(choice.title) ?? String(choice.const),
    description: text(choice.description),
  }));
}

function valueOf(value: unknown): FormValue | undefined {
  if (Array.isArray(value)) return value.filter((entry) => typeof entry === 'string');
  return typeof value === 'boolean' ? value : (text(value) ?? number(value));
}

/** The fields of an elicitation form, or nothing if it requires one of a kind that Muster cannot show. */
export function fieldsOf({ properties, required }: ElicitationSchema): FormField[] | undefined {
  const fields: FormField[] = [];
  for (const [name, value] of Object.entries(record(properties))) {
    const schema = record(value);
    const isList = schema.type === 'array';
    const choices = isList || schema.type === 'string' ? choicesOf(isList ? record(schema.items) : schema) : undefined;
    const plain = oneOf(['string', 'number', 'integer', 'boolean'], schema.type);
    const type = choices ? (isList ? 'multi-select' : 'select') : plain;
    const isRequired = list(required).includes(name);
    if (!type && isRequired) return undefined;
    if (!type) continue;
    fields.push({
      name,
      type,
      choices,
      title: text(schema.title) ?? name,
      description: text(schema.description),
      required: isRequired,
      default: valueOf(schema.default),
      min: number(schema.minimum ?? schema.minLength ?? schema.minItems),
      max: number(schema.maximum ?? schema.maxLength ?? schema.maxItems),
    });
  }
  return fields;
}
