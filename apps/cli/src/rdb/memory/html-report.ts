import { basename } from 'node:path';
import { escapeHtml, formatBytes, formatCount } from '../../common/text';
import { TYPE_COLOURS } from './colours';
import type { Report, Row, Section } from './tally';
import { cellsOf, shareOf, shownSections } from './text-reports';

const STYLE = `
:root { color-scheme: light dark; --ink: #2a2320; --faint: #6f655f; --line: #e8e1db; --paper: #fdfbf9; --colour: #9c8878; }
@media (prefers-color-scheme: dark) { :root { --ink: #eee7e1; --faint: #a99f97; --line: #38312d; --paper: #1d1917; } }
body { max-width: 64rem; margin: 2.5rem auto; padding: 0 1.25rem; color: var(--ink); background: var(--paper); font: 15px/1.5 system-ui, sans-serif; }
h1 { margin: 0; font-size: 1.6rem; overflow-wrap: anywhere; }
h2 { margin: 2.25rem 0 .25rem; font-size: 1.1rem; }
dl, ul { display: flex; flex-wrap: wrap; gap: .25rem 1.5rem; padding: 0; list-style: none; }
dl { column-gap: 3rem; }
dd { margin: 0; font-size: 1.7rem; font-weight: 600; }
dt, th, footer { color: var(--faint); font-size: .85rem; font-weight: 400; }
li::before { content: ''; display: inline-block; width: .75em; height: .75em; margin-right: .4em; border-radius: 2px; background: var(--colour); }
section { overflow-x: auto; }
code { white-space: pre-wrap; overflow-wrap: anywhere; }
table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: .3rem .5rem; border-bottom: 1px solid var(--line); text-align: right; white-space: nowrap; }
th { width: 5.25rem; }
.label { padding-left: 0; text-align: left; }
.label:first-child { width: auto; min-width: 11rem; white-space: pre-wrap; overflow-wrap: anywhere; }
.chart { width: 20%; min-width: 4rem; }
.bar { height: .8rem; min-width: 1px; border-radius: 2px; background: var(--colour); }
.stack { display: flex; gap: 2px; }
.stack .bar { height: 2.25rem; }
footer { margin-top: 2.5rem; }
@media (max-width: 50rem) {
  table, tbody { display: block; }
  tr { display: flex; flex-wrap: wrap; gap: 0 .25rem; padding: .3rem 0; border-bottom: 1px solid var(--line); }
  th, td { flex: 1 1 0; padding: 0; border: 0; font-size: .75rem; white-space: normal; }
  .label:first-child, .label:nth-child(2), tr > :last-child { flex-basis: 100%; }
  td.label:first-child { font-size: 1rem; }
  .label:nth-child(2) { color: var(--faint); }
  .bar { height: .3rem; }
}`;

/** One page with no scripts and nothing to fetch. */
export function asHtml(report: Report): string {
  const { file, subset, total, sections, notes } = report;
  const title = `Memory of ${subset ? 'part of ' : ''}${escapeHtml(basename(file))}`;
  const figures = {
    Keys: formatCount(total.keys),
    Elements: formatCount(total.elements),
    'In the file': formatBytes(total.fileBytes),
    'In memory, estimated': formatBytes(total.memoryBytes),
  };
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>${title}</title>
<style>${STYLE}</style>
<h1>${title}</h1>
${subset ? `<p>Every figure is of only the keys of <code>${escapeHtml(subset)}</code>.</p>` : ''}
<dl>${Object.entries(figures)
    .map(([name, figure]) => `<div><dt>${name}</dt><dd>${figure}</dd></div>`)
    .join('')}</dl>
${typeChart(sections.find(({ id }) => id === 'type')?.rows ?? [], total)}
${shownSections(report)
  .map((section) => sectionTable(section, total))
  .join('\n')}
<footer>${notes.map((note) => `<p>${note}</p>`).join('')}</footer>
</html>
`;
}

function typeChart(rows: Row[], total: Row): string {
  const colour = (row: Row) => `--colour:${TYPE_COLOURS.get(row.name)}`;
  const bars = rows.map((row) => `<div class="bar" style="${colour(row)};flex:${row.memoryBytes}"></div>`);
  const legend = rows.map((row) => `<li style="${colour(row)}">${row.name} ${shareOf(row, total)}</li>`);
  return `<div class="stack" aria-hidden="true">${bars.join('')}</div><ul>${legend.join('')}</ul>`;
}

function sectionTable(section: Section, total: Row): string {
  const { head, cells, labels } = cellsOf(section, total);
  const largest = Math.max(...section.rows.map((row) => row.memoryBytes));
  const line = (tag: string, texts: string[]) =>
    texts
      .map(escapeHtml)
      .map((text, i) => `<${tag}${i < labels ? ' class="label"' : ''}>${text}</${tag}>`)
      .join('');
  const rows = section.rows.map((row, i) => {
    const type = section.id === 'prefix' ? '' : (row.details?.type ?? row.name.split(' ')[0]);
    const colour = TYPE_COLOURS.has(type) ? `;--colour:${TYPE_COLOURS.get(type)}` : '';
    const width = ((100 * row.memoryBytes) / largest).toFixed(1);
    return `<tr>${line('td', cells[i])}<td><div class="bar" style="width:${width}%${colour}"></div></td></tr>`;
  });
  const header = `<tr>${line('th', head)}<th class="chart"></th></tr>`;
  return `<section><h2>${section.title}</h2><table>${header}\n${rows.join('\n')}</table></section>`;
}
