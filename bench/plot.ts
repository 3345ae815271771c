import { isMet, type Figure } from './figure.js';
import { targetOf, valueOf } from './table.js';

const [WIDTH, LEFT, RIGHT, TOP, ROW] = [920, 430, 780, 44, 30];
const [MET, MISSED, INK, GRID] = ['#0969da', '#cf222e', '#1f2328', '#d1d9e0'];

const text = (x: number, y: number, words: string, anchor = 'start') =>
  `<text x="${x}" y="${y + 4}" text-anchor="${anchor}">${words}</text>`;
const line = (x1: number, y1: number, x2: number, y2: number, colour: string, width = 1) =>
  `<line x1="${x1}" y1="${y1}" x2="${x2}" y2="${y2}" stroke="${colour}" stroke-width="${width}"/>`;

/** Each ratio as a dot on its spread, beside a tick at its target. */
export function plot(all: Figure[]): string {
  const figures = all.filter(({ unit }) => unit === '×');
  const limitOf = ({ target }: Figure) => ('most' in target ? target.most : target.least);
  const most = Math.ceil(Math.max(...figures.flatMap((one) => [one.value, limitOf(one), ...(one.spread ?? [])])));
  const x = (value: number) => Math.round(LEFT + ((RIGHT - LEFT) * value) / most);
  const bottom = TOP + figures.length * ROW;

  const grid = Array.from({ length: most + 1 }, (_, value) => [
    line(x(value), TOP, x(value), bottom, GRID),
    text(x(value), bottom + 14, `${value}×`, 'middle'),
  ]);
  const rows = figures.map((figure, index) => {
    const y = TOP + (index + 0.5) * ROW;
    const colour = isMet(figure) ? MET : MISSED;
    const [low, high] = figure.spread ?? [figure.value, figure.value];
    return [
      text(LEFT - 12, y, figure.label, 'end'),
      line(x(low), y, x(high), y, colour, 2),
      `<circle cx="${x(figure.value)}" cy="${y}" r="4.5" fill="${colour}"/>`,
      line(x(limitOf(figure)), y - 10, x(limitOf(figure)), y + 10, INK, 2),
      text(RIGHT + 16, y, `${valueOf(figure, figure.value)}× (${targetOf(figure)})`),
    ];
  });
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${bottom + 32}" font-family="sans-serif" font-size="12" fill="${INK}">`,
    '<rect width="100%" height="100%" fill="#fff"/>',
    text(WIDTH / 2, 20, 'Dot: result, red if it misses. Line: spread. Black tick: target.', 'middle'),
    ...grid.flat(),
    ...rows.flat(),
    '</svg>\n',
  ].join('\n');
}
