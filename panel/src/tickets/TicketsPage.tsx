import { useState } from 'react';
import type { TicketList } from '../../../src/api/shapes';
import type { Stage } from '../../../src/domain/ticket/state';
import { useAddress } from '../app/address';
import { useLive, withQuery } from '../app/api';
import { t, type Words } from '../app/language';
import { Empty, Loaded } from '../controls/Feedback';
import { Card, Heading, Pager, chooseTab, Tabs } from '../controls/Layout';
import { TicketPage } from './TicketPage';
import { TicketRow } from './TicketRow';

const FILTERS = {
  all: { name: ['All', '全部'], stages: [] },
  person: { name: ['Needs a person', '需要处理'], stages: ['awaiting-answer', 'awaiting-review', 'blocked', 'failed'] },
  active: { name: ['Active', '进行中'], stages: ['queued', 'working', 'waiting'] },
  ended: { name: ['Ended', '已结束'], stages: ['ended'] },
} satisfies Record<string, { name: Words; stages: Stage[] }>;

function Tickets() {
  const { query } = useAddress();
  const show = chooseTab(FILTERS, query.show);
  const [search, setSearch] = useState(query.search ?? '');
  const filter = { stage: FILTERS[show].stages.join(), search, before: query.before, limit: 30 };
  const list = useLive<TicketList>(withQuery('tickets', filter));
  const searchLabel = t('Search titles and Threads', '搜索标题或话题');

  return (
    <>
      <Heading title={t('Tickets', '工单')} lead={t('Work that the agent has accepted.', '智能体已接下的工作。')} />
      <div className="spread">
        <Tabs
          label={t('Filter', '筛选')}
          tabs={FILTERS}
          current={show}
          href={(to) => withQuery('#/tickets', { show: to, search })}
        />
        <input
          type="search"
          aria-label={searchLabel}
          placeholder={searchLabel}
          maxLength={200}
          value={search}
          onChange={({ target }) => {
            setSearch(target.value);
            location.replace(withQuery('#/tickets', { show, search: target.value }));
          }}
        />
      </div>
      <Card>
        <Loaded query={list}>
          {({ tickets }) =>
            tickets.length ? (
              <ul className="rows">
                {tickets.map((ticket) => (
                  <TicketRow key={ticket.id} ticket={ticket} />
                ))}
              </ul>
            ) : search || show !== 'all' ? (
              <Empty title={t('No Ticket matches.', '没有匹配的工单。')} />
            ) : (
              <Empty title={t('No Tickets yet.', '还没有工单。')}>
                <a href="#/setup">{t('See the comment that starts one', '查看如何用一条评论发起工单')}</a>
              </Empty>
            )
          }
        </Loaded>
      </Card>
      <Pager next={list.data?.next ?? null} />
    </>
  );
}

export function TicketsPage() {
  const { item } = useAddress();
  return item ? <TicketPage key={item} id={encodeURIComponent(item)} /> : <Tickets />;
}
