import assert from 'node:assert/strict';
import { test } from 'node:test';
import { total } from './cart.mjs';

test('a discount is a share of the sum', () => {
  assert.equal(total([{ cents: 250, quantity: 4 }], 10), 900);
});
