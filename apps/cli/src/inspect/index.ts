import { Slice } from '@russet/bytes';
import { Command, Option } from 'commander';
import type { View } from '../anatomy/model';
import { type ConnectionFlags, connectOptions, withConnectionFlags } from '../common/connection-flags';
import { integerIn } from '../common/flag-values';
import { print } from '../common/output';
import { unquote } from '../shell/typed-line';
import { report } from './report';
import { inspectFile, inspectServer } from './sources';

interface InspectFlags extends ConnectionFlags {
  rdb?: string;
  hex?: boolean;
  json?: boolean;
  full?: boolean;
  quotedInput?: boolean;
  find?: string;
  part?: string;
  from: number;
  count: number;
}

const CLIP_BYTES = 48;
const MAX_COUNT = 100_000;

async function inspect(name: string, flags: InspectFlags): Promise<void> {
  const key = flags.quotedInput ? unquote(name) : Slice.from(name).bytes;
  const view: View = {
    from: flags.from,
    count: flags.count,
    clip: flags.full ? Number.POSITIVE_INFINITY : CLIP_BYTES,
    part: flags.part,
    sought: flags.find === undefined ? undefined : Slice.from(flags.find),
  };
  const found = await (flags.rdb === undefined
    ? inspectServer(await connectOptions(flags), key, view)
    : inspectFile(flags.rdb, flags.database, key, view));
  const { total, unit } = found.page;
  if (flags.from > 0 && flags.from >= total)
    throw new Error(`--from is past the end: there are ${total} ${unit}`);
  await print(`${flags.json ? JSON.stringify(found) : report(found, Boolean(flags.hex)).join('\n')}\n`);
}

export async function run(args: string[]): Promise<void> {
  const file = new Option('--rdb <file>', 'read the key from this file; -n chooses the database');
  await withConnectionFlags(new Command('russet inspect'))
    .description('Take the value of a key apart, on any server that allows DUMP or in an RDB file.')
    .argument('<key>')
    .addOption(file.conflicts(['host', 'port', 'socket', 'url']))
    .option('--hex', 'show every byte, with its meaning')
    .option('--json', 'print one JSON object')
    .option('--from <position>', 'first element, entry or line to show', integerIn(0), 0)
    .option('--count <number>', 'how many to show', integerIn(1, MAX_COUNT), 20)
    .option('--full', `do not cut elements at ${CLIP_BYTES} bytes`)
    .addOption(
      new Option('--id, --find <name>', 'show the page that holds a field, member or stream ID').conflicts(
        'from',
      ),
    )
    .option('--part <name>', 'show another side of the value, such as the groups of a stream')
    .option('--quoted-input', 'read quotes and escapes such as "\\xff" in the key')
    .action(inspect)
    .parseAsync(args, { from: 'user' });
}
