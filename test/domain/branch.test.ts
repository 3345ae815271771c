import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { findFreeBranchName } from '../../src/domain/git/branch.js';

const choose = (refs, more = {}, own = []) =>
  findFreeBranchName(
    { name: 'fix', count: 1, used: [], ...more },
    refs.map((ref) => `refs/${ref}`),
    async (branch) => own.includes(branch),
  );

test.each([
  [['heads/main', 'heads/agent/fix-2', 'heads/agents', 'tags/agent'], 'agent/fix'],
  [['heads/agent'], 'agent-fix'],
  [['heads/Agent', 'heads/agent-fix/x'], 'agent-fix--2'],
  [['heads/agent/fix'], 'agent/fix--2'],
  [['heads/agent/fix/x', 'heads/agent/FIX--2', 'tags/agent/fix--3'], 'agent/fix--4'],
])('beside %j the branch is %s', async (refs, branch) => expect(await choose(refs)).toBe(branch));

test('the Ticket takes its own branch again, but never that of an earlier pull request', async () => {
  const refs = ['heads/agent/fix', 'heads/agent/fix--2'];
  expect(await choose(refs, {}, ['agent/fix--2'])).toBe('agent/fix--2');
  expect(await choose([], { count: 2, used: ['agent/fix--2'] })).toBe('agent/fix--3');
});

test('the name never shares a file or a folder with a branch, in any case', async () => {
  const part = fc.constantFrom('agent', 'Agent', 'fix', 'FIX', 'fix--2', 'agent-fix', 'agent-fix--2');
  const names = fc.array(fc.array(part, { minLength: 1, maxLength: 3 }));
  const property = fc.asyncProperty(names, async (branches) => {
    const chosen = (await choose(branches.map((services) => `heads/${services.join('/')}`))).split('/');
    return branches.every((services) =>
      services.some((name, at) => at < chosen.length && name.toLowerCase() !== chosen[at]),
    );
  });
  await fc.assert(property, { seed: 1 });
});
