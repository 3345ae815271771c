import type { ComponentType, ReactNode } from 'react';
import type { Setup } from '../../../src/api/shapes';
import { t, type Words } from '../app/language';
import { Snippet } from '../controls/Text';
import { changeBlock, type Blocks } from '../settings/blocks';
import { accountsOf } from '../settings/Input';
import { merge, mergeOrThrow } from '../settings/merge';
import { Question, type Edit } from './Question';

export interface StepProps {
  setup: Setup;
  blocks: Blocks;
}

function Secret({ lines, isSet, children }: { lines: string; isSet: boolean | undefined; children: ReactNode }) {
  const [name] = lines.split('=');
  return (
    <div className="stack tight">
      <p>
        {isSet
          ? t(
              `${name} is set. To change it, edit this in .env and restart the agent:`,
              `${name} 已设置。如需更换，请修改 .env 中的以下内容并重启智能体：`,
            )
          : t(
              'Secrets come only from the environment. Put this in .env, in the folder that you start the agent from, and restart it:',
              '密钥只来自环境变量。请把以下内容写入启动目录下的 .env，然后重启智能体：',
            )}
      </p>
      <Snippet text={lines} />
      <p className="quiet small">{children}</p>
    </div>
  );
}

function GitHub({ setup: { variables }, blocks }: StepProps) {
  const asApp = variables.GITHUB_APP_ID;
  return (
    <>
      <Question
        label={t('The repository to work in', '要在其中工作的仓库')}
        example="owner/name"
        saved={blocks['source:github'].value.config.repository}
        save={(edit) =>
          changeBlock(
            'source:github',
            ({ config }) => void (config.repository = mergeOrThrow({ ...edit, theirs: config.repository })),
          )
        }
      />
      <Secret
        lines={asApp ? 'GITHUB_APP_ID=…\nGITHUB_APP_PRIVATE_KEY=…' : 'GITHUB_TOKEN=…'}
        isSet={asApp || variables.GITHUB_TOKEN}
      >
        {t(
          'The agent acts as this account, which must be able to write contents, issues and pull requests. With no token, it uses what `gh auth token` prints.',
          '智能体以该账号的身份行动，它需要内容、Issue 和拉取请求的写权限。未设置令牌时，将使用 `gh auth token` 的输出。',
        )}
      </Secret>
    </>
  );
}

function Feishu({ setup }: StepProps) {
  return (
    <Secret lines={'FEISHU_APP_ID=…\nFEISHU_APP_SECRET=…'} isSet={setup.variables.FEISHU_APP_ID}>
      <a href="#/settings/source:feishu">{t('Choose its chats, or switch it off', '选择群聊，或将其关闭')}</a>
    </Secret>
  );
}

function People({ blocks }: StepProps) {
  const save = ({ base, mine }: Edit) =>
    changeBlock('policy', ({ sources: { github } }) => {
      // In a list of logins, the only conflict is over how one is spelt.
      const versions = { base: accountsOf(base), mine: accountsOf(mine), theirs: github.allowed };
      github.allowed = merge(versions, () => 'theirs').value;
    });
  return (
    <Question
      label={t('GitHub logins or teams that may ask for work', '可以发起工作的 GitHub 账号或团队')}
      example="your-login, your-org/developers"
      saved={blocks.policy.value.sources.github.allowed.map(({ id }) => id).join(', ')}
      save={save}
    />
  );
}

function Model({ setup, blocks }: StepProps) {
  async function save(edit: Edit): Promise<void> {
    let model = '';
    await changeBlock(
      'executor',
      (value) => void (value.model = model = mergeOrThrow({ ...edit, theirs: value.model })),
    );
    // A router model that was chosen apart is left alone.
    const follows = (router: { model: string }) => ['', edit.base].includes(router.model);
    if (follows(blocks.eval.value))
      await changeBlock('eval', (value) => void (value.model = follows(value) ? model : value.model));
  }
  return (
    <>
      <Question
        label={t('The model, as your provider names it', '模型在服务商处的名称')}
        example=""
        saved={blocks.executor.value.model}
        save={save}
      />
      <Secret lines="OPENAI_API_KEY=…" isSet={setup.variables.OPENAI_API_KEY}>
        {t(
          'Any OpenAI-compatible provider will do: add its address as OPENAI_BASE_URL. The model must be able to call tools.',
          '任何兼容 OpenAI 的服务商均可：用 OPENAI_BASE_URL 指定其地址。模型必须支持工具调用。',
        )}
      </Secret>
    </>
  );
}

function Sandbox() {
  return (
    <p>
      {t(
        'The agent’s commands run in a sandbox, away from your files and credentials. Where none can run, no Ticket starts.',
        '智能体的命令在沙箱中运行，接触不到你的文件和凭据。沙箱无法运行时，不会开始任何工单。',
      )}
    </p>
  );
}

/** In the order in which the server checks them, each under the `place` of its problems. */
export const STEPS: { place: string; name: Words; Body: ComponentType<StepProps> }[] = [
  { place: 'github', name: ['Repository and token', '仓库与令牌'], Body: GitHub },
  { place: 'feishu', name: ['Feishu', '飞书'], Body: Feishu },
  { place: 'policy', name: ['Who may ask', '谁可以发起工作'], Body: People },
  { place: 'model', name: ['Model', '模型'], Body: Model },
  { place: 'sandbox', name: ['Sandbox', '沙箱'], Body: Sandbox },
];
