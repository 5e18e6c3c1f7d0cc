import { BIT_OPERATIONS, combineBits, Slice, sourcesNeeded } from '@russet/bytes/internals';
import { Encoding } from '@russet/containers/internals';
import type { CommandSpec } from '../../catalog/command';
import { keyAt, keysFrom } from '../../catalog/key-specs';
import { EventClass } from '../../data/events';
import { failure, SYNTAX_ERROR } from '../../errors';

const MISSING = new Slice();

export const bitop: CommandSpec = {
  name: 'bitop',
  since: '2.6.0',
  arity: -4,
  flags: 'write denyoom',
  keys: [keyAt(2, 'OW update'), keysFrom(3, 'RO access')],
  syntax: '<AND | OR | XOR | NOT | DIFF | DIFF1 | ANDOR | ONE> destkey key [key ...]',
  additions: [{ since: '8.2.0', options: 'DIFF DIFF1 ANDOR ONE' }],
  reply: 'int',
  summary: 'Combines strings bit by bit, and stores the result.',
  run({ db, reply }, [, name, destination, ...keys]) {
    const operation = BIT_OPERATIONS.find((each) => name.is(each));
    if (operation === undefined) throw SYNTAX_ERROR;
    const needed = sourcesNeeded(operation, keys.length);
    if (needed !== undefined)
      throw failure(`BITOP ${operation.toUpperCase()} must be called with ${needed}.`);
    const sources = keys.map((key) => db.read(key)?.string() ?? MISSING);
    const result = combineBits(operation, sources);
    if (result.length > 0) {
      const entry = db.set(destination, Encoding.RawString, result.length);
      entry.bytes.set(result, entry.start);
      db.changed(destination, EventClass.String, 'set');
    } else if (db.delete(destination)) {
      db.changed(destination, EventClass.Generic, 'del');
    }
    reply.integer(result.length);
  },
};
