import { describeListpack, type Slice } from '@russet/bytes/internals';
import { Quicklist } from '@russet/containers';
import { badSubcommand, switchArgument } from '../../arguments';
import type { DebugSpec } from '../../catalog/catalog';
import { memory, SettingError } from '../../config/setting';
import { userText } from '../../config/user-data';
import type { ReadonlyEntry } from '../../data/entry';
import { failure, NO_SUCH_KEY } from '../../errors';
import type { Client } from '../../runtime/client';

const THRESHOLD = memory(0, 2 ** 32 - 2 ** 20);

/** What DEBUG OBJECT adds for a quicklist, with a space in front; nothing for other values. */
export function quicklistFields({ object }: ReadonlyEntry): string {
  if (!(object instanceof Quicklist)) return '';
  const { nodes, length, fill } = object;
  const size = [...nodes].reduce((sum, node) => sum + node.size, 0);
  return (
    ` ql_nodes:${nodes.length} ql_avg_node:${(length / nodes.length).toFixed(2)} ql_listpack_max:${fill}` +
    ` ql_compressed:${nodes.depth > 0 ? 1 : 0} ql_uncompressed_size:${size}`
  );
}

function existing({ db }: Client, key: Slice): ReadonlyEntry {
  const entry = db.find(key);
  if (entry === undefined) throw NO_SUCH_KEY;
  return entry;
}

/** JSON, so that the elements stay on one line of the log. */
function print({ core, reply }: Client, name: string, description: object): void {
  core.log('notice', `${name}: ${userText(core, JSON.stringify(description))}`);
  reply.status(`${name} structure printed on stdout`);
}

const plainThreshold: DebugSpec = {
  name: 'quicklist-packed-threshold',
  arity: 3,
  syntax: 'size',
  summary: 'Gives list elements of at least this size a plain node. 0 leaves that to the node size.',
  run({ core, reply }, args) {
    try {
      core.context.limits.listPlainThreshold = THRESHOLD.parse(args[2].latin1(), 0);
    } catch (error) {
      if (!(error instanceof SettingError)) throw error;
      throw failure('argument must be a memory value bigger than 1 and smaller than 4gb');
    }
    reply.ok();
  },
};

const listpack: DebugSpec = {
  name: 'listpack',
  arity: 3,
  syntax: 'key',
  summary: 'Logs the layout of a listpack.',
  run(client, args) {
    const entry = existing(client, args[2]);
    if (!entry.encodingName().startsWith('listpack')) throw failure('Not a listpack encoded object.');
    print(client, 'Listpack', describeListpack(entry.bytes, entry.start));
  },
};

const quicklist: DebugSpec = {
  name: 'quicklist',
  arity: -3,
  syntax: 'key [0 | 1]',
  summary: 'Logs the nodes of a quicklist, and with 1 their elements too.',
  run(client, args) {
    if (args.length > 4) throw badSubcommand(args);
    const { object } = existing(client, args[2]);
    if (!(object instanceof Quicklist)) throw failure('Not a quicklist encoded object.');
    const showsElements = args.length === 4 && switchArgument(args[3]);
    print(client, 'Quicklist', object.describe(0, Infinity, showsElements ? Infinity : 0));
  },
};

export const listDebugging = [plainThreshold, listpack, quicklist];
