import { useState } from 'react';
import type { Ticket } from '../../../src/api/shapes';
import { useLive } from '../app/api';
import { t } from '../app/language';
import { Empty, Loaded } from '../controls/Feedback';
import { splitPatch, type FilePatch } from './patch';

function File({ file: { name, lines }, index }: { file: FilePatch; index: number }) {
  const [open, setOpen] = useState(lines.length < 400 && index < 20);
  const total = (of: string) => lines.filter(({ kind }) => kind === of).length;
  return (
    <details className="patch" open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <code>{name}</code> <span className="good">+{total('added')}</span>{' '}
        <span className="bad">−{total('removed')}</span>
      </summary>
      <pre>
        {open &&
          lines.map(({ kind, text }, line) => (
            <span key={line} className={kind}>
              {text || ' '}
            </span>
          ))}
      </pre>
    </details>
  );
}

export function Diff({ ticket }: { ticket: Ticket }) {
  // Each reading runs git on the Ticket's host, so it is repeated only while the diff can change.
  const query = useLive<{ diff: string }>(`tickets/${ticket.id}/diff`, ticket.stage === 'working' && 10_000);
  return (
    <Loaded query={query}>
      {({ diff }) =>
        diff.trim() ? (
          splitPatch(diff).map((file, index) => <File key={file.name} file={file} index={index} />)
        ) : (
          <Empty title={t('No changes to show.', '没有可显示的改动。')} />
        )
      }
    </Loaded>
  );
}
