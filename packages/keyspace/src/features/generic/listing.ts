import { Slice } from '@russet/bytes';
import { readKey } from '@russet/containers/internals';
import type { CommandSpec } from '../../catalog/command';
import { entryReader } from '../../data/entry';
import {
  cursorArgument,
  matches,
  patternArgument,
  replyCursor,
  scanOptions,
  scanTable,
} from '../shared/scanning';

/** Where expired keys cannot be deleted, RANDOMKEY settles for one after this many draws. */
const MAX_DRAWS = 100;

const keys: CommandSpec = {
  name: 'keys',
  since: '1.0.0',
  arity: 2,
  flags: 'readonly',
  categories: 'dangerous',
  tips: 'request_policy:all_shards nondeterministic_output_order',
  syntax: 'pattern',
  reply: 'text[]',
  summary: 'Lists every key that matches a pattern.',
  run({ db, reply }, args) {
    const { table } = db;
    const pattern = patternArgument(args[1]);
    const open = entryReader(table);
    const key = new Slice();
    const mark = reply.defer();
    let count = 0;
    table.dict.forEach((ref) => {
      if (!matches(pattern, readKey(table.heap, ref, key)) || db.hasExpired(open(ref))) return;
      reply.bulk(key);
      count++;
    });
    reply.endArray(mark, count);
  },
};

const scan: CommandSpec = {
  name: 'scan',
  since: '2.8.0',
  arity: -2,
  flags: 'readonly arbitrary_keys',
  tips: 'nondeterministic_output request_policy:special response_policy:special',
  syntax: 'cursor [MATCH pattern] [COUNT count] [TYPE type]',
  reply: '[text, text[]]',
  summary: 'Walks the keys a few at a time.',
  run({ db, reply }, args) {
    const { table } = db;
    const from = cursorArgument(args[1]);
    const options = scanOptions(args, 2, 'keys');
    const [cursor, refs] = scanTable(table.dict, from, options.count, options.pattern);
    const open = entryReader(table);
    replyCursor(reply, cursor);
    const mark = reply.defer();
    let count = 0;
    for (let i = 0; i < refs.length; i++) {
      const entry = open(refs.at(i));
      if (db.hasExpired(entry)) {
        if (db.core.mayExpire) db.drop(entry.key().clone(), entry, 'expired');
      } else if (options.type?.is(db.core.catalog.types.of(entry).name.toLowerCase()) !== false) {
        reply.bulk(entry.key());
        count++;
      }
    }
    reply.endArray(mark, count);
  },
};

const randomKey: CommandSpec = {
  name: 'randomkey',
  since: '1.0.0',
  arity: 1,
  reply: 'text?',
  flags: 'readonly arbitrary_keys',
  tips: 'request_policy:all_shards response_policy:special nondeterministic_output',
  summary: 'Picks a key at random.',
  run({ db, reply, core }) {
    for (let draws = 1; db.table.size > 0; draws++) {
      const entry = db.open(db.table.dict.randomEntry());
      if (!db.hasExpired(entry)) return reply.bulk(entry.key());
      // Looking it up deletes it, if it may.
      const key = entry.key().clone();
      if (db.find(key) !== undefined || (!core.mayExpire && draws >= MAX_DRAWS)) return reply.bulk(key);
    }
    reply.null();
  },
};

export const listingCommands = [keys, scan, randomKey];
