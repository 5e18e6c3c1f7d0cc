import { Slice } from '@russet/bytes';
import { OLDEST_WRITTEN_VERSION, RDB_VERSION, type StoredTypeName } from '@russet/rdb';
import { Command, InvalidArgumentError, Option } from 'commander';
import { connectOptions, withConnectionFlags } from '../common/connection-flags';
import { integerIn } from '../common/flag-values';
import { warn } from '../common/output';
import { check } from './check';
import { convert } from './convert';
import { diff } from './diff';
import { json } from './json';
import { FORMATS, memory } from './memory';
import { MODULE_TYPES } from './module-values';
import { push } from './push';
import { resp } from './resp';
import { Source } from './source';

const STORED_TYPES = Object.keys({
  string: true,
  list: true,
  set: true,
  zset: true,
  hash: true,
  stream: true,
  array: true,
  module: true,
} satisfies Record<StoredTypeName, true>);
const TYPES = [...STORED_TYPES, ...MODULE_TYPES.keys()];
const rdbVersion = integerIn(OLDEST_WRITTEN_VERSION, RDB_VERSION);

function typeName(text: string): string {
  const type = TYPES.find((name) => name.toLowerCase() === text.toLowerCase());
  if (type) return type;
  throw new InvalidArgumentError(`The types are ${TYPES.join(', ')}.`);
}

/** A parser for a flag that may be repeated, or given a list with commas. */
function listOf<Item>(parse: (text: string) => Item): (text: string, earlier?: Item[]) => Item[] {
  return (text, earlier = []) => [...earlier, ...text.split(',').map((item) => parse(item.trim()))];
}

export async function run(args: string[]): Promise<void> {
  const program = new Command('russet rdb').description('Read, check, compare, convert and load RDB files.');
  const tool = (usage: string, description: string) =>
    program
      .command(usage)
      .description(description)
      .option('--db <numbers>', 'only keys of these databases', listOf(integerIn(0)))
      .option('--type <types>', 'only keys of these types', listOf(typeName))
      .option('--pattern <glob>', 'only keys that match', (text) => Slice.from(text));

  tool('check <file>', 'validate a file, and give the offset and cause of any damage').action((file, flags) =>
    check(new Source(file, flags)),
  );
  tool('json <file>', 'print JSON Lines, one key a line').action((file, flags) =>
    json(new Source(file, flags, true)),
  );
  tool('resp <file>', 'print commands for --pipe').action((file, flags) =>
    resp(new Source(file, flags, true)),
  );
  tool('memory <file>', 'report memory by type, encoding and key prefix, and the biggest keys')
    .addOption(
      new Option('--format <format>', 'what to print').choices(Object.keys(FORMATS)).default('table'),
    )
    .option('--top <rows>', 'prefixes and keys to list', integerIn(1, 10_000), 20)
    .option('--separators <characters>', 'each of these ends a segment of a key', ':')
    .option('--depth <segments>', 'segments in a prefix', integerIn(1), 1)
    .action((file, flags) => memory(new Source(file, flags), flags));
  tool(
    'diff <first> <second>',
    'list the keys that differ; exits with 0 if none do, 1 if some do, 2 on trouble',
  )
    .exitOverride(({ exitCode }) => process.exit(exitCode && 2))
    .action(async (first, second, flags) => {
      const differs = diff(new Source(first, flags), new Source(second, flags, true));
      process.exitCode = await differs.then(Number, (error) => {
        warn(error);
        return 2;
      });
    });
  tool('convert <input> <output>', 'write a file again in another version of the format')
    .option('--rdb-version <version>', `${OLDEST_WRITTEN_VERSION} to ${RDB_VERSION}`, rdbVersion, RDB_VERSION)
    .option('--drop-search', "leave out the search module's index definitions and dictionaries")
    .action((input, output, flags) => convert(new Source(input, flags), output, flags));
  withConnectionFlags(tool('push <file>', 'load a file into a running server or cluster'))
    .option('--replace', 'overwrite keys and function libraries that are already there')
    .option('--rdb-version <version>', "format of the values sent (default: the server's own)", rdbVersion)
    .action(async (file, flags, command) => {
      const isNamed = flags.url || flags.host || flags.port || flags.socket;
      if (!isNamed) command.error('error: name the server to load, with -u, -h, -p or -s');
      return push(new Source(file, flags), await connectOptions(flags), flags);
    });
  await program.parseAsync(args, { from: 'user' });
}
