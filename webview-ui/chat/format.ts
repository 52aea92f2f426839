export const counted = (count: number, noun: string): string =>
  `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;

export const compact = (count: number): string => count.toLocaleString('en', { notation: 'compact' });

export function money({ amount, currency }: { amount: number; currency: string }): string {
  // A fraction of a cent would otherwise read as nothing.
  const digits = amount > 0 && amount < 0.01 ? { maximumSignificantDigits: 1 } : {};
  return /^[A-Z]{3}$/i.test(currency)
    ? amount.toLocaleString('en', { style: 'currency', currency, ...digits })
    : `${amount.toLocaleString('en', digits)} ${currency}`;
}

export const percent = (value: number): string => (value > 0 && value < 1 ? '<1%' : `${Math.round(value)}%`);

/** The time, with the day if that is not today. */
export function moment(at: number): string {
  const date = new Date(at);
  const day = date.toDateString() === new Date().toDateString() ? {} : ({ month: 'short', day: 'numeric' } as const);
  return date.toLocaleString(undefined, { ...day, hour: 'numeric', minute: '2-digit' });
}
