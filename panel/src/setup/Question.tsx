import { useId, useState } from 'react';
import { useAction } from '../app/api';
import { t } from '../app/language';
import { Failed, Notice } from '../controls/Feedback';
import { Form } from '../controls/Layout';

interface QuestionProps {
  label: string;
  example: string;
  saved: string;
  save: (answer: string) => Promise<void>;
}

/** One setting that setup needs. The server checks the setup again as part of each save. */
export function Question({ label, example, saved, save }: QuestionProps) {
  const id = useId();
  const [typed, setTyped] = useState<string>();
  const saving = useAction(save);
  const issue = saving.error?.issues[0];
  return (
    <Form className="stack tight" onSubmit={() => saving.mutate(typed ?? saved)}>
      <label htmlFor={id}>{label}</label>
      <div className="entry-line">
        <input
          id={id}
          required
          spellCheck={false}
          placeholder={example}
          aria-invalid={!!issue}
          value={typed ?? saved}
          onChange={(e) => setTyped(e.target.value)}
        />
        <button className="primary" disabled={saving.isPending}>
          {saving.isPending ? t('Checking…', '检查中…') : t('Save and check', '保存并检查')}
        </button>
      </div>
      {issue ? <Notice tone="bad">{issue.message}</Notice> : <Failed error={saving.error} />}
    </Form>
  );
}
