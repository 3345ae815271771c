import { diffWords } from 'diff';
import { useMemo } from 'react';
import type { PromptVersions } from '../../../src/api/shapes';
import type { Instructions } from '../../../src/domain/executor/instructions';
import { useAddress } from '../app/address';
import { call, useAction, useLive, withQuery } from '../app/api';
import { t } from '../app/language';
import { Badge, Failed, Loaded } from '../controls/Feedback';
import { Card, Pager } from '../controls/Layout';
import { When } from '../controls/Text';
import { fieldLabel } from '../settings/labels';

const PAGE = 10;

function listTexts({ sections, skills }: Instructions): Map<string, string> {
  return new Map([
    ...Object.entries(sections).map(([key, text]) => [fieldLabel([key]), text] as const),
    ...skills.map(
      ({ name, description, body }) => [t(`Skill ${name}`, `技能 ${name}`), `${description}\n\n${body}`] as const,
    ),
  ]);
}

function Difference({ before = '', after = '' }: { before?: string; after?: string }) {
  // Two long texts with little in common are shown whole, one after the other.
  const changes = useMemo(() => diffWords(before, after, { timeout: 100 }), [before, after]) ?? [
    { value: before, removed: true, added: false },
    { value: after, removed: false, added: true },
  ];
  return (
    <p className="difference">
      {changes.map(({ value, added, removed }, index) => {
        const Mark = added ? 'ins' : removed ? 'del' : 'span';
        return <Mark key={index}>{value}</Mark>;
      })}
    </p>
  );
}

/** What a version changed. The first has nothing before it, and is shown as it is. */
function Changes({ from, to }: { from: Instructions | undefined; to: Instructions }) {
  const [before, after] = [listTexts(from ?? to), listTexts(to)];
  const names = [...new Set([...after.keys(), ...before.keys()])];
  const changed = names.filter((name) => !from || before.get(name) !== after.get(name));
  if (!changed.length) return <p className="quiet">{t('No text changed.', '文本没有变化。')}</p>;
  return changed.map((name) => (
    <div key={name}>
      <h3>{name}</h3>
      <Difference before={before.get(name)} after={after.get(name)} />
    </div>
  ));
}

export function Versions({ current }: { current: number }) {
  const { before } = useAddress().query;
  // One more than is shown, for the last to be compared with.
  const list = useLive<PromptVersions>(withQuery('prompts/versions', { before, limit: PAGE + 1 }), 10_000);
  const restore = useAction((revision: number) => call('POST', 'prompts/restore', { revision, baseRevision: current }));
  return (
    <Loaded query={list}>
      {({ versions }) => (
        <>
          <Failed error={restore.error} />
          {versions.slice(0, PAGE).map(({ revision, config, createdAt }, index) => (
            <Card
              key={revision}
              title={revision ? t(`Version ${revision}`, `版本 ${revision}`) : t('The defaults', '默认内容')}
              aside={
                <span className="inline quiet">
                  {createdAt && <When time={createdAt} />}
                  {revision === current ? (
                    <Badge tone="good">{t('In force', '生效中')}</Badge>
                  ) : (
                    <button disabled={restore.isPending} onClick={() => restore.mutate(revision)}>
                      {t('Restore', '恢复')}
                    </button>
                  )}
                </span>
              }
            >
              <div className="stack padded">
                <Changes from={versions[index + 1]?.config} to={config} />
              </div>
            </Card>
          ))}
          <Pager next={versions.length > PAGE ? versions[PAGE - 1]!.revision : null} />
        </>
      )}
    </Loaded>
  );
}
