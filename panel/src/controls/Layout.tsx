import type { ReactNode } from 'react';
import { useAddress } from '../app/address';
import { withQuery } from '../app/api';
import { t, type Words } from '../app/language';

export function Heading({ title, lead, children }: { title: string; lead?: ReactNode; children?: ReactNode }) {
  return (
    <div className="heading">
      <div>
        <h1>{title}</h1>
        {lead && <p className="quiet">{lead}</p>}
      </div>
      {children && <div className="inline">{children}</div>}
    </div>
  );
}

export function Card({ title, aside, children }: { title?: string; aside?: ReactNode; children: ReactNode }) {
  return (
    <section className="card">
      {title && (
        <div className="card-head">
          <h2>{title}</h2>
          {aside}
        </div>
      )}
      {children}
    </section>
  );
}

export function Form(props: { className?: string; onSubmit: () => void; children: ReactNode }) {
  return (
    <form
      {...props}
      onSubmit={(event) => {
        event.preventDefault();
        props.onSubmit();
      }}
    />
  );
}

export function Facts({ facts }: { facts: [name: string, value: ReactNode][] }) {
  return (
    <dl className="facts">
      {facts.map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

interface TabsProps {
  label: string;
  tabs: Record<string, { name: Words }>;
  current: string;
  href: (tab: string) => string;
}

export function Tabs({ label, tabs, current, href }: TabsProps) {
  return (
    <nav className="tabs" aria-label={label}>
      {Object.entries(tabs).map(([tab, { name }]) => (
        <a key={tab} href={href(tab)} aria-current={tab === current ? 'true' : undefined}>
          {t(...name)}
        </a>
      ))}
    </nav>
  );
}

/** The tab that the address names, or the first. */
export function chooseTab<Name extends string>(tabs: Record<Name, unknown>, asked: string | undefined): Name {
  const names = Object.keys(tabs) as Name[];
  return names.find((name) => name === asked) ?? names[0]!;
}

export function Pager({ next }: { next: number | null }) {
  const { page, query } = useAddress();
  const link = (before: number | null, text: string) => (
    <a className="button" href={withQuery(`#/${page}`, { ...query, before })}>
      {text}
    </a>
  );
  if (!query.before && next === null) return null;
  return (
    <div className="pager">
      {query.before && link(null, t('Newest', '最新'))}
      {next !== null && link(next, t('Older', '更早'))}
    </div>
  );
}
