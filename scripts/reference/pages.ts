import type { Command, CommandSpec, Setting } from '@russet/keyspace/host';
import { ABSENT_COMMANDS } from './absent-commands';
import { engine, server } from './catalogs';

const GENERATED = '<!-- Written by `npm run docs:reference`. -->';
const ACCESS = { startup: 'at start', protected: 'protected' };

const code = (text: string) => `\`${text}\``;
const titleOf = (fullName: string) => fullName.replace('|', ' ').toUpperCase();
const byName = (a: string, b: string) => (a < b ? -1 : 1);

function table(columns: string[], rows: string[][]): string {
  const line = (cells: string[]) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
  return [line(columns), `|${'---|'.repeat(columns.length)}`, ...rows.map(line)].join('\n');
}

function page(...blocks: string[]): string {
  return `${[GENERATED, ...blocks].join('\n\n')}\n`;
}

/** What `redis-version` can take away. */
function versionNotes({ since, additions = [] }: CommandSpec): string[] {
  const short = (version: string) => version.replace(/\.0$/, '');
  const options = additions.flatMap(({ since, options }) =>
    options ? [`${options.split(' ').map(code).join(', ')} since ${short(since)}.`] : [],
  );
  return Number.parseInt(since, 10) < 7 ? options : [`Since Redis ${short(since)}.`, ...options];
}

function commandRow({ fullName, spec }: Command): string[] {
  const mark = engine.named(fullName) === undefined ? ' †' : '';
  return [
    code(titleOf(fullName)) + mark,
    spec.syntax ? code(spec.syntax.replace(/\s+/g, ' ')) : '',
    [spec.summary, ...versionNotes(spec)].join(' '),
  ];
}

/** A module's commands go under its name, as MODULE LIST gives it. */
function sectionOf({ group, parent, spec }: Command): string {
  const feature = server.features.find(({ commands }) => commands?.includes(parent?.spec ?? spec));
  return feature?.extension?.name ?? group;
}

function commandsPage(): string {
  const listed = server.all
    .filter(({ run, name, parent }) => run !== undefined && !(parent !== undefined && name === 'help'))
    .sort((a, b) => byName(titleOf(a.fullName), titleOf(b.fullName)));
  const groups = [...new Set(server.all.map(sectionOf))];
  const absent = Object.entries(ABSENT_COMMANDS).map(([area, names]) => [
    area,
    names.map(titleOf).map(code).join(', '),
  ]);
  const absentCount = Object.values(ABSENT_COMMANDS)
    .flat()
    .filter((name) => !name.includes('|')).length;
  return page(
    '# Commands',
    `Russet has ${server.commands.length} commands, and lacks ${absentCount} of Redis 8.8's. † marks those that need a server, which \`createEngine()\` leaves out.`,
    ['absent', ...groups].map((group) => `[${group}](#${group.toLowerCase()})`).join(' · '),
    '## Absent',
    table(['Area', 'Commands'], absent),
    'Search (`FT.*`) is absent too. `DEBUG HELP` lists the subcommands of `DEBUG`.',
    ...groups.flatMap((group) => [
      `## ${group}`,
      table(
        ['Command', 'Arguments', 'What it does'],
        listed.filter((command) => sectionOf(command) === group).map(commandRow),
      ),
    ]),
  );
}

function settingRow({ name, aliases = [], type, default: value, access, summary }: Setting): string[] {
  const names = code(name) + (engine.settings.has(name) ? '' : ' †');
  return [
    [names, ...aliases.map(code)].join('<br>'),
    code(type.format(value) || '""'),
    access ? ACCESS[access] : '',
    summary,
  ];
}

/** In the catalog's order, which keeps related settings together. */
function settingsPage(): string {
  const all = [...new Set(server.settings.values())];
  const settings = all.filter(({ ignored }) => !ignored);
  return page(
    '# Settings',
    `Give a setting in redis.conf, as a flag (\`--maxmemory 1gb\`), in the \`config\` option of \`startServer()\` and
\`createEngine()\`, or by \`CONFIG SET\`. That command refuses those marked "at start", and takes "protected" ones only
with \`enable-protected-configs\`. † marks those that need a server. Other names for a setting are under its own.`,
    table(['Setting', 'Default', 'Changes', 'Meaning'], settings.map(settingRow)),
    '## Without effect',
    `A server also takes these settings of Redis and Valkey, and [does nothing with them](server.md#settings-without-effect):`,
    all
      .flatMap(({ name, ignored }) => (ignored ? code(name) : []))
      .sort()
      .join(', '),
  );
}

/** The text of each page, by its path in the repository. */
export function referencePages(): Record<string, string> {
  return { 'docs/commands.md': commandsPage(), 'docs/settings.md': settingsPage() };
}
