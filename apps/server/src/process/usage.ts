import type { Catalog } from '@russet/keyspace/host';

export function usage({ settings }: Catalog): string {
  const lines = [...new Set(settings.values())]
    .sort((a, b) => (a.name < b.name ? -1 : 1))
    .map(
      ({ name, summary, type, default: value }) =>
        `  --${name} (${type.format(value) || "''"})\n      ${summary}`,
    );
  return `Usage: russet-server [/path/to/redis.conf] [--setting value ...] [-]

Takes redis-server's flags and config file. A lone - reads settings from standard input.

  russet-server --port 7000
  russet-server --save ''           keep the data in memory only
  russet-server redis.conf --loglevel verbose

Settings, with their defaults:
${lines.join('\n')}`;
}
