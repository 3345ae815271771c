/** The made-up repository that the demo works in. Its tests really run. */
export const SHOP = {
  // The scripted model knows its script by the name in double brackets.
  'AGENTS.md': 'A made-up shop, for the [[demo]]. Money is kept in cents. Run `node --test` before you push.\n',
  'package.json': '{ "name": "widgets", "type": "module" }\n',
  'pricing.md': '# Prcing\n\nTen a month.\n',
  'src/cart.js': `/** The total of a cart in cents, after a discount in percent. */
export function total(items, discount = 0) {
  const sum = items.reduce((cents, { price, count }) => cents + price * count, 0);
  return sum * (1 - discount / 100);
}
`,
  'src/shipping.js': `export const FREE_FROM = 5000;
export const shipping = (cents) => (cents >= FREE_FROM ? 0 : 490);
`,
  'src/orders.js': `export const orderDate = ({ placedAt }) => new Date(placedAt).toLocaleDateString('en-US');\n`,
  'src/tax.js': `export const rates = () => fetch(process.env.TAX_SERVICE_URL).then((answer) => answer.json());\n`,
  'test/cart.test.js': `import assert from 'node:assert/strict';
import { test } from 'node:test';
import { total } from '../src/cart.js';

test('adds up the items', () => {
  assert.equal(total([{ price: 250, count: 2 }]), 500);
});
`,
  'soak.sh': 'for round in $(seq 120); do node --test > /dev/null && echo "round $round passed"; sleep 10; done\n',
};
