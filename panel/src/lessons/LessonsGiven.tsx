import type { LessonList } from '../../../src/api/shapes';
import { useLive } from '../app/api';
import { t } from '../app/language';
import { Card } from '../controls/Layout';
import { Outside } from '../controls/Text';

/** The lessons in a Ticket's briefing, as they were then. */
export function LessonsGiven({ ticket }: { ticket: number }) {
  const lessons = useLive<LessonList>(`tickets/${ticket}/lessons`).data?.lessons;
  if (!lessons?.length) return null;
  return (
    <Card title={t('Lessons given', '提供的经验')} aside={<a href="#/lessons">{t('All lessons', '全部经验')}</a>}>
      <ul className="rows lessons-given" tabIndex={0} aria-label={t('Lessons given', '提供的经验')}>
        {lessons.map(({ id, text, author, url }) => (
          <li key={id} className="padded">
            <p>{text}</p>
            <p className="meta">
              <Outside href={url}>@{author}</Outside>
            </p>
          </li>
        ))}
      </ul>
    </Card>
  );
}
