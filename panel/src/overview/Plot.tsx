import { useState } from 'react';
import type { Figures, Stats } from '../../../src/domain/usage/stats';
import { dayName } from '../app/format';
import { t, type Words } from '../app/language';
import { axisTop } from './scale';

export interface Measure {
  name: Words;
  shape: 'bars' | 'line';
  /** Null on a day with nothing to measure. */
  of: (figures: Figures) => number | null;
  /** The part of a bar that is drawn lighter. */
  faint?: (figures: Figures) => number;
  note: (figures: Figures) => string;
  format: (value: number) => string;
  top?: number;
  units?: number[];
}

/** Horizontal positions are in percent, and vertical ones in pixels. So a plot fills any width, and its text keeps its size. */
const [TOP, BASE] = [16, 104];

export function Plot({ measure, stats: { days, total } }: { measure: Measure; stats: Stats }) {
  const [pointedAt, setPointedAt] = useState<string>();
  const { name, shape, of, faint, note, format } = measure;
  const top = measure.top ?? axisTop(Math.max(...days.map((day) => of(day) ?? 0)), measure.units);
  const x = (index: number) => `${(index / days.length) * 100}%`;
  const y = (value: number) => BASE - (value / top) * (BASE - TOP);
  const text = (figures: Figures) => (of(figures) === null ? '–' : format(of(figures) ?? 0));
  const points = days.flatMap((day, index) => (of(day) === null ? [] : [{ day, index, value: of(day) ?? 0 }]));
  const pointed = days.find(({ day }) => day === pointedAt);
  const bar = (index: number, value: number) => ({
    x: x(index + 0.18),
    y: y(value),
    width: x(0.64),
    height: BASE - y(value),
    rx: 2,
  });

  return (
    <figure className="card plot">
      <figcaption>
        <span className="spread quiet">
          {t(...name)} <span>{pointed && dayName(pointed.day)}</span>
        </span>
        <span className="spread">
          <span className="figure">{text(pointed ?? total)}</span>
          <span className="quiet small">{note(pointed ?? total)}</span>
        </span>
      </figcaption>
      <svg
        role="img"
        aria-label={`${t(...name)}: ${days.map((day) => `${dayName(day.day)} ${text(day)}`).join('; ')}`}
        height={BASE + 20}
        onPointerLeave={() => setPointedAt(undefined)}
      >
        {[0, top / 2, top].map((value) => (
          <g key={value}>
            <line className="rule" x1="0" x2="100%" y1={y(value)} y2={y(value)} />
            <text x="-8" y={y(value) + 4} textAnchor="end">
              {value ? format(value) : 0}
            </text>
          </g>
        ))}
        {points.map(({ day, index, value }, at) => {
          const next = points[at + 1];
          return shape === 'bars' ? (
            <g key={day.day}>
              <rect className="faint" {...bar(index, value)} />
              <rect className="mark" {...bar(index, Math.max(0, value - (faint?.(day) ?? 0)))} />
            </g>
          ) : (
            <g key={day.day}>
              {next && (
                <line className="trend" x1={x(index + 0.5)} y1={y(value)} x2={x(next.index + 0.5)} y2={y(next.value)} />
              )}
              <circle className="mark" cx={x(index + 0.5)} cy={y(value)} r="2.5" />
            </g>
          );
        })}
        {days.map(({ day }, index) => (
          <rect
            key={day}
            className="column"
            x={x(index)}
            y={TOP}
            width={x(1)}
            height={BASE - TOP}
            onPointerEnter={() => setPointedAt(day)}
          />
        ))}
        <text y={BASE + 17}>{dayName(days[0]!.day)}</text>
        <text x="100%" y={BASE + 17} textAnchor="end">
          {dayName(days.at(-1)!.day)}
        </text>
      </svg>
    </figure>
  );
}
