import type { Catalog, Setting } from '@russet/keyspace/host';

/** A default that depends on other things is given in the summary instead. */
function describe({ name, summary, type, default: value }: Setting): string {
  const shownDefault = summary.includes('the default is') ? '' : ` (${type.format(value) || "''"})`;
  return `  --${name}${shownDefault}\n      ${summary}\n`;
}

/** Settings stay in their features' order, since a summary may refer to the one before. */
export function usage({ features }: Catalog): string {
  const groups = features.flatMap(
    ({ settings }) =>
      settings
        ?.filter(({ ignored }) => !ignored)
        .map(describe)
        .join('') || [],
  );
  return `Usage: russet-server [/path/to/redis.conf] [--setting value ...] [-] [-- COMMAND ...]

Takes redis-server's flags and config file. A lone - reads settings from standard input.

  russet-server --port 7000
  russet-server --save ''           keep the data in memory only
  russet-server redis.conf --loglevel verbose
  russet-server -- npm test         run it with REDIS_URL set to a server in memory, on a free port

Settings, with their defaults:

${groups.join('\n').trimEnd()}`;
}
