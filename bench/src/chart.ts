// Draws docs/images/performance.svg from the table of applications in docs/performance.md.
//   npx tsx bench/src/chart.ts
import { readFileSync, writeFileSync } from 'node:fs';

const docs = new URL('../../docs/', import.meta.url);
const SERIES = [
  { column: 'Speed, 16 deep', left: 190, title: '16 requests to a round trip' },
  { column: 'Speed, one deep', left: 520, title: 'one request to a round trip' },
];
const PIXELS_PER_TIMES = 190;
const ROW_HEIGHT = 22;
const TOP = 56;
const WIDTH = 780;

const page = readFileSync(new URL('performance.md', docs), 'utf8');
const [table] = /^\| Load +\| +Speed, 16 deep .*\n(?:\|.*\n)+/m.exec(page) as RegExpExecArray;
const [heading, , ...rows] = table
  .trim()
  .split('\n')
  .map((line) => line.split('|').map((cell) => cell.trim()));
const bottom = TOP + rows.length * ROW_HEIGHT;

function bar(speed: number, left: number, y: number): string {
  return [
    `<rect x="${left}" y="${y}" width="${Math.round(speed * PIXELS_PER_TIMES)}" height="16" rx="2" fill="${speed >= 1 ? '#a8481f' : '#b9b2aa'}"/>`,
    `<text x="${left + 6}" y="${y + 12}" fill="${speed >= 1 ? '#fff' : '#222'}">${speed.toFixed(2)}x</text>`,
  ].join('');
}

function line(cells: string[], index: number): string {
  const y = TOP + index * ROW_HEIGHT;
  const bars = SERIES.map(({ column, left }) =>
    bar(Number.parseFloat(cells[heading.indexOf(column)]), left, y),
  );
  return `<text x="${SERIES[0].left - 8}" y="${y + 12}" text-anchor="end">${cells[1]}</text>${bars.join('')}`;
}

function level({ left, title }: (typeof SERIES)[number]): string {
  const x = left + PIXELS_PER_TIMES;
  return `<text x="${left}" y="${TOP - 10}">${title}</text>
<path d="M${x} ${TOP - 6}V${bottom}" stroke="#222" stroke-dasharray="3 3"/>
<text x="${x}" y="${TOP - 10}" text-anchor="middle">Redis</text>`;
}

writeFileSync(
  new URL('images/performance.svg', docs),
  `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${bottom + 12}" font-family="sans-serif" font-size="12" fill="#222">
<title>Russet's speed as a multiple of Redis's</title>
<rect width="100%" height="100%" fill="#fff"/>
<text x="12" y="22" font-size="14" font-weight="bold">Requests per second of server CPU, as a multiple of Redis 7.0's</text>
${rows.map(line).join('\n')}
${SERIES.map(level).join('\n')}
</svg>
`,
);
