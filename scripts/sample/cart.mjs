export function total(items, discountPercent = 0) {
  const sum = items.reduce((cents, item) => cents + item.cents * item.quantity, 0);
  return sum - discountPercent;
}
