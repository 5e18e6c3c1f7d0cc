import { BIT_OPERATIONS, combineBits, Slice, sourcesNeeded, wordAddressable } from '@russet/bytes/internals';
import { Encoding } from '@russet/containers/internals';
import type { CommandSpec } from '../../catalog/command';
import { keyAt, keysFrom } from '../../catalog/key-specs';
import { EventClass } from '../../data/events';
import { failure, SYNTAX_ERROR } from '../../errors';

const MISSING = new Slice();

/** Room for a short result, since a new array costs more than the operation. */
class ShortResult {
  readonly bytes = wordAddressable(16 * 1024);
}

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
  run({ core, db, reply }, args) {
    const name = args[1];
    const destination = args[2];
    const operation = BIT_OPERATIONS.find((each) => name.is(each));
    if (operation === undefined) throw SYNTAX_ERROR;
    const needed = sourcesNeeded(operation, args.length - 3);
    if (needed !== undefined)
      throw failure(`BITOP ${operation.toUpperCase()} must be called with ${needed}.`);
    const sources: Slice[] = [];
    for (let i = 3; i < args.length; i++) sources.push(db.read(args[i])?.string() ?? MISSING);
    const result = combineBits(operation, sources, core.reuse(ShortResult).bytes);
    if (result.length > 0) {
      const entry = db.set(destination, Encoding.RawString, result.length);
      result.copyTo(entry.bytes, entry.start);
      db.changed(destination, EventClass.String, 'set');
    } else if (db.delete(destination)) {
      db.changed(destination, EventClass.Generic, 'del');
    }
    reply.integer(result.length);
  },
};
