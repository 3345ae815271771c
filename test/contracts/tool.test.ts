import { expect, test } from '@jest/globals';
import { Secrets } from '../../src/domain/text/secrets.js';
import { mcp } from '../../src/plugins/mcp/plugin.js';
import { started } from '../plugins/github/rig.js';
import { overHttp, TOKEN } from '../plugins/mcp/server.js';
import { REPOSITORY } from '../support/github/github.js';
import { BLOCKS } from '../support/store.js';
import { afterTest } from '../workspace/site.js';
import { describeTools } from './tool.js';

describeTools('github', async () => {
  const { github, agent } = await started();
  github.oldIssue('reporter', 'The heading is wrong.');
  return {
    connection: agent,
    repository: REPOSITORY,
    working: { name: 'github_read', args: { path: 'issues/1' }, text: 'The heading is wrong.' },
    failing: { name: 'github_read', args: { path: 'issues/9' } },
  };
});

test('github_read is not offered for a repository of another Forge', async () => {
  expect(await (await started()).agent.tools('elsewhere:acme/widgets')).toEqual([]);
});

describeTools('mcp', async () => {
  let calls = 0;
  const all = {
    ...(await overHttp({
      onCall() {
        calls++;
      },
    })),
    tools: ['echo', 'get-sum'],
  };
  const settings = async () => BLOCKS.executor.parse({ mcpServers: { all } });
  const connection = await mcp.connect({ env: { MCP_TOKEN: TOKEN }, secrets: new Secrets(), log: console, settings });
  afterTest(() => connection.close());
  return {
    connection,
    repository: REPOSITORY,
    working: { name: 'all__echo', args: { message: 'Hello.' }, text: 'Echo: Hello.' },
    failing: { name: 'all__get-sum', args: { a: 'x' } },
    countEffects: () => calls,
  };
});
