import Table from 'cli-table3';
import { formatBytes, formatCount, harmless, plural } from '../../common/text';
import type { Report, Row, Section } from './tally';

const LONGEST_NAME = 60;

export function shareOf(row: Row, total: Row): string {
  return `${((100 * row.memoryBytes) / total.memoryBytes).toFixed(1)}%`;
}

/** A section as the cells that people read. The first `labels` columns are text, and the rest figures. */
export function cellsOf({ id, rows }: Section, total: Row) {
  const lead = id === 'key' ? ['Key', 'Type', 'Db'] : [id[0].toUpperCase() + id.slice(1), 'Keys'];
  const cells = rows.map((row) => [
    row.name,
    ...(row.details
      ? [`${row.details.type} (${row.details.encoding})`, String(row.details.db)]
      : [formatCount(row.keys)]),
    formatCount(row.elements),
    formatBytes(row.fileBytes),
    formatBytes(row.memoryBytes),
    shareOf(row, total),
  ]);
  return { head: [...lead, 'Elements', 'In file', 'Memory', 'Share'], cells, labels: lead.length - 1 };
}

/** One database needs no table of its own. */
export function shownSections({ sections }: Report): Section[] {
  return sections.filter(({ id, rows }) => rows.length > (id === 'database' ? 1 : 0));
}

export function asTables(report: Report): string {
  const { file, subset, total, notes } = report;
  const tables = shownSections(report).map((section) => {
    const { head, cells, labels } = cellsOf(section, total);
    const colAligns = head.map((_, i) => (i < labels ? 'left' : 'right'));
    const table = new Table({ head, colAligns, style: { head: [], border: [], compact: true } });
    for (const [name, ...rest] of cells) {
      table.push([name.length > LONGEST_NAME ? `${name.slice(0, LONGEST_NAME)}...` : name, ...rest]);
    }
    return `${section.title}\n${table}`;
  });
  const sizes = `${formatBytes(total.fileBytes)} in the file, about ${formatBytes(total.memoryBytes)} in memory`;
  const headline = `${harmless(file)}${subset ? `, only the keys of ${subset}` : ''}: ${plural(total.keys, 'key')}, ${sizes}`;
  return `${[headline, ...tables, notes.join('\n')].join('\n\n')}\n`;
}

/** A spreadsheet would run a cell that starts as a formula does, so such a cell gets a leading apostrophe. */
function csvText(text: string): string {
  return `"${text.replace(/^[=+\-@']/, "'$&").replaceAll('"', '""')}"`;
}

export function asCsv({ subset, total, sections }: Report): string {
  const scope = subset ? [{ id: 'subset', rows: [{ ...total, name: `only ${subset}` }] }] : [];
  const lines = [...scope, ...sections].flatMap(({ id, rows }) =>
    rows.map(({ name, details, keys, elements, fileBytes, memoryBytes }) =>
      [
        id,
        csvText(name),
        details?.db,
        details?.type,
        details && csvText(details.encoding),
        keys,
        elements,
        fileBytes,
        memoryBytes,
      ].join(),
    ),
  );
  return `${['section,name,db,type,encoding,keys,elements,file_bytes,estimated_memory_bytes', ...lines].join('\n')}\n`;
}
