// Draws docs/images/performance.svg from the speed tables of docs/performance.md.
//   npx tsx bench/src/chart.ts
import { readFileSync, writeFileSync } from 'node:fs';

const docs = new URL('../../docs/', import.meta.url);
const LABEL_WIDTH = 190;
const PIXELS_PER_TIMES = 300;
const ROW_HEIGHT = 22;
const TOP = 52;
const WIDTH = 760;

/** The rows whose second column is a ratio, in the tables that call that column Speed. */
function speeds(page: string): [name: string, speed: number][] {
  const tables = page.match(/^\| Load +\| +Speed .*\n(?:\|.*\n)+/gm) ?? [];
  const rows = tables.flatMap((table) => [...table.matchAll(/^\| (.+?) +\| +([\d.]+)x /gm)]);
  return rows.map(([, name, speed]) => [name, Number(speed)]);
}

function bar([name, speed]: [string, number], index: number): string {
  const y = TOP + index * ROW_HEIGHT;
  const length = Math.round(speed * PIXELS_PER_TIMES);
  return [
    `<text x="${LABEL_WIDTH - 8}" y="${y + 12}" text-anchor="end">${name}</text>`,
    `<rect x="${LABEL_WIDTH}" y="${y}" width="${length}" height="16" rx="2" fill="${speed >= 1 ? '#a8481f' : '#b9b2aa'}"/>`,
    `<text x="${LABEL_WIDTH + 6}" y="${y + 12}" fill="${speed >= 1 ? '#fff' : '#222'}">${speed.toFixed(2)}x</text>`,
  ].join('');
}

const rows = speeds(readFileSync(new URL('performance.md', docs), 'utf8'));
const bottom = TOP + rows.length * ROW_HEIGHT;
const level = LABEL_WIDTH + PIXELS_PER_TIMES;
writeFileSync(
  new URL('images/performance.svg', docs),
  `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${bottom + 12}" font-family="sans-serif" font-size="12" fill="#222">
<title>Russet's speed as a multiple of Redis's</title>
<rect width="100%" height="100%" fill="#fff"/>
<text x="12" y="22" font-size="14" font-weight="bold">Commands per second of server CPU, as a multiple of Redis's</text>
${rows.map(bar).join('\n')}
<path d="M${level} ${TOP - 6}V${bottom}" stroke="#222" stroke-dasharray="3 3"/>
<text x="${level}" y="${TOP - 10}" text-anchor="middle">Redis</text>
</svg>
`,
);
