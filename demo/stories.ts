/** What the made-up people ask, and what the scripted model answers. The product does the rest for real. */
import { bash, call, publish, report } from '../test/support/model.js';

export const PEOPLE = ['demo-ada', 'demo-lin', 'demo-sam'] as const;
const [ADA, LIN, SAM] = PEOPLE;

const read = (path: string) => call('read', { path });
const edit = (path: string, old: string, to: string) => call('edit', { path, old, new: to });
const commit = (subject: string) => bash(`git commit -qam '${subject}' && git log --oneline --stat -1`);
const TESTS = bash('node --test --test-reporter=spec');
const addTest = (name: string, assertion: string) =>
  edit('test/cart.test.js', "test('adds up", `test('${name}', () => {\n  ${assertion};\n});\n\ntest('adds up`);

export const STORIES = {
  'round-cart-total': {
    by: ADA,
    issue: 'A 15% coupon on a $19.99 item shows a total of $16.9915.',
    ask: 'please fix this, with a test',
    title: 'Round discounted totals to whole cents',
    scope: 'Make the cart’s total a whole number of cents after a discount, and cover it with a test.',
    steps: [
      read('src/cart.js'),
      [addTest('a discount leaves whole cents', 'assert.equal(total([{ price: 1999, count: 1 }], 15), 1699)'), TESTS],
      [edit('src/cart.js', 'sum * (1 - discount / 100)', 'Math.round(sum * (1 - discount / 100))'), TESTS],
      commit('Round discounted totals'),
      publish('Round discounted totals to whole cents', {
        body: 'The new test failed before the change, and passes now.',
      }),
      report('ready', 'Totals are now rounded to whole cents. The new test failed before the change, and passes now.'),
      // After the automated review:
      [addTest('half a cent rounds up', 'assert.equal(total([{ price: 5, count: 1 }], 50), 3)'), TESTS],
      commit('Test half a cent'),
      publish('Round discounted totals to whole cents', { body: 'Half a cent rounds up. Both cases have a test.' }),
      report('ready', 'Totals are rounded to whole cents, and half a cent rounds up. All three tests pass.'),
    ],
  },
  'pricing-heading': {
    by: LIN,
    issue: 'The pricing page is headed “Prcing”.',
    ask: 'could you fix the typo?',
    title: 'Fix the heading of the pricing page',
    scope: 'Correct the misspelt heading in pricing.md.',
    steps: [
      [bash('git grep -n Prcing'), edit('pricing.md', 'Prcing', 'Pricing'), commit('Fix the pricing heading')],
      publish('Fix the heading of the pricing page'),
      report('ready', 'Fixed the heading. The typo appears nowhere else.'),
    ],
  },
  'explain-shipping': {
    by: SAM,
    issue: 'Support asks when an order ships for free.',
    ask: 'what does the code say?',
    title: 'Explain when shipping is free',
    scope: 'Answer from the code. Change nothing.',
    steps: [read('src/shipping.js'), report('ready', 'From $50.00. Below that, shipping is $4.90 (src/shipping.js).')],
  },
  'order-dates': {
    by: LIN,
    issue: 'Customers in Europe read 03/04 on their orders as the third of April.',
    ask: 'please make order dates unambiguous',
    title: 'Make order dates unambiguous',
    scope: 'Change how an order’s date is shown, and nothing else.',
    steps: [
      read('src/orders.js'),
      report(
        'question',
        'Should dates follow each customer’s locale, or read “4 Mar 2026” for everyone? Orders store no locale yet.',
      ),
    ],
  },
  'tax-service': {
    by: SAM,
    issue: 'Version 1 of the tax service closes next quarter.',
    ask: 'move us to version 2',
    title: 'Move to version 2 of the tax service',
    scope: 'Read tax rates from version 2 of the service.',
    steps: [
      [read('src/tax.js'), bash('git grep -il tax; echo "TAX_SERVICE_URL is ${TAX_SERVICE_URL:-unset}"')],
      report(
        'blocked',
        'Nothing in the repository describes version 2. A link to its reference or a sample answer would unblock me.',
      ),
    ],
  },
  'flaky-cart-test': {
    by: ADA,
    issue: 'The cart test failed once in CI last week.',
    ask: 'see whether you can reproduce it',
    title: 'Look for a flaky cart test',
    scope: 'Run the cart’s tests many times, and report whether any run fails.',
    steps: [
      [read('test/cart.test.js'), bash('sh soak.sh')],
      report('waiting', 'Running the tests 120 times.'),
      report('ready', 'I could not reproduce it in 120 runs.'),
    ],
  },
};

export type StoryName = keyof typeof STORIES;

/** New issues that mention nobody. The mode is `observe`, so they are assessed and start nothing. */
export const UNASKED = {
  'The checkout button says “Procede to payment”.': {
    decision: 'accept',
    reason: 'A plain misspelling, and the button is named.',
    rules: ['copy-fixes'],
    name: 'checkout-button',
    title: 'Fix the checkout button’s label',
    scope: 'Correct “Procede”.',
  },
  'Should we offer gift cards next year?': { decision: 'ignore', reason: 'A product question, which no rule covers.' },
};
