import type { Item, TextItem } from './items';

/** Joins the parts of each long message. Those of subagents that spoke at the same time may lie between one another. */
export function wholeMessages(items: Item[]): Item[] {
  const whole: Item[] = [];
  const lastByParent = new Map<string | undefined, TextItem>();
  for (const item of items) {
    if (item.kind !== 'agent' && item.kind !== 'thought') {
      whole.push(item);
      continue;
    }
    const begun = item.continues && lastByParent.get(item.parent);
    if (begun) begun.text += item.text;
    else whole.push(lastByParent.set(item.parent, { ...item }).get(item.parent)!);
  }
  return whole;
}
