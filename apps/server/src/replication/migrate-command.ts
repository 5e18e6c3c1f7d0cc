import type { Slice } from '@russet/bytes';
import {
  type Client,
  type CommandSpec,
  failure,
  INT_MAX,
  integerArgument,
  keyAt,
  keysAfter,
  payloadOf,
  quoted,
  SYNTAX_ERROR,
} from '@russet/keyspace/host';
import { Migration, type Order, type Parcel } from './migration';

const KEY = 3;
const FIRST_OPTION = 6;
const KEY_FLAGS = 'RW access delete';
const DEFAULT_TIMEOUT_MS = 1000;

/** The options, with arguments given by index. */
interface Options {
  keepsKeys: boolean;
  replaces: boolean;
  credentials: number[];
  /** Those after KEYS. */
  keys: number[] | undefined;
  isWellFormed: boolean;
}

function range(start: number, end: number): number[] {
  return Array.from({ length: end - start }, (_, i) => start + i);
}

function scanOptions(args: Slice[]): Options {
  const options: Options = {
    keepsKeys: false,
    replaces: false,
    credentials: [],
    keys: undefined,
    isWellFormed: true,
  };
  for (let i = FIRST_OPTION; i < args.length && options.keys === undefined; i++) {
    if (args[i].is('copy')) {
      options.keepsKeys = true;
    } else if (args[i].is('replace')) {
      options.replaces = true;
    } else if (args[i].is('keys')) {
      options.keys = range(i + 1, args.length);
    } else if (args[i].is('auth') || args[i].is('auth2')) {
      const end = i + (args[i].is('auth') ? 2 : 3);
      options.credentials = range(i + 1, end);
      options.isWellFormed &&= end <= args.length;
      i = end - 1;
    } else {
      options.isWellFormed = false;
    }
  }
  return options;
}

function orderOf(args: Slice[], { keepsKeys, replaces, credentials }: Options): Order {
  const timeout = integerArgument(args[5]);
  return {
    host: quoted(args[1]),
    port: Number.parseInt(quoted(args[2]), 10),
    database: integerArgument(args[4]),
    timeout: timeout > 0 ? Math.min(timeout, INT_MAX) : DEFAULT_TIMEOUT_MS,
    credentials: credentials.map((index) => args[index].latin1()),
    keepsKeys,
    replaces,
  };
}

function pack({ core, db }: Client, key: Slice): Parcel[] {
  const entry = db.read(key);
  return entry ? [{ key: key.clone(), payload: payloadOf(core, entry), deadline: entry.deadline }] : [];
}

export const migrate: CommandSpec = {
  name: 'migrate',
  since: '2.6.0',
  arity: -6,
  flags: 'write',
  categories: 'dangerous',
  tips: 'nondeterministic_output',
  keys: [keyAt(KEY, KEY_FLAGS), keysAfter('KEYS', -2, `${KEY_FLAGS} incomplete`)],
  syntax:
    'host port key destination-db timeout [COPY] [REPLACE] [AUTH password | AUTH2 username password] [KEYS key [key ...]]',
  reply: 'status',
  summary: 'Moves keys to another server. With KEYS, the key argument is an empty string.',
  findKeys(args) {
    const { keys } = scanOptions(args);
    if (keys !== undefined && args[KEY].length > 0) return undefined;
    return (keys ?? [KEY]).map((index) => ({ index, flags: KEY_FLAGS }));
  },
  secretArguments(_, args) {
    const followsAuth = (i: number) =>
      args[i - 1].is('auth') || args[i - 1].is('auth2') || args[i - 2].is('auth2');
    const end = scanOptions(args).keys?.[0] ?? args.length;
    return range(FIRST_OPTION, Math.max(end, FIRST_OPTION)).filter(followsAuth);
  },
  run(client, args) {
    const options = scanOptions(args);
    if (!options.isWellFormed) throw SYNTAX_ERROR;
    if (options.keys !== undefined && args[KEY].length > 0)
      throw failure('When using MIGRATE KEYS option, the key argument must be set to the empty string');
    const order = orderOf(args, options);
    const parcels = (options.keys ?? [KEY]).flatMap((index) => pack(client, args[index]));
    if (parcels.length === 0) return client.reply.status('NOKEY');
    if (!client.canBlock)
      throw failure(
        'MIGRATE waits for its target, so it cannot run in a transaction, a script or a synchronous call',
      );
    void client.core.use(Migration).run(client, order, parcels);
  },
};
