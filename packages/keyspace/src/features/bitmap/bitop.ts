import {
  BIT_OPERATIONS,
  combineBits,
  combinedLength,
  Slice,
  sourcesNeeded,
  spareBytes,
} from '@russet/bytes/internals';
import { Encoding } from '@russet/containers/internals';
import type { CommandSpec } from '../../catalog/command';
import { keyAt, keysFrom } from '../../catalog/key-specs';
import { EventClass } from '../../data/events';
import { failure, SYNTAX_ERROR } from '../../errors';

const MISSING = new Slice();

/** For the destination's old bytes, where it is also a source. */
class OldBytes {
  private readonly spare = spareBytes();

  copyOf(source: Slice): Slice {
    const bytes = this.spare.take(source.length);
    return new Slice(bytes, 0, source.copyTo(bytes, 0));
  }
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
    let old: Slice | undefined;
    for (let i = 3; i < args.length; i++) {
      const source = db.read(args[i])?.string() ?? MISSING;
      const isDestination = args[i].equals(destination);
      if (isDestination) old ??= core.reuse(OldBytes).copyOf(source);
      sources.push(isDestination ? (old as Slice) : source);
    }
    const length = combinedLength(sources);
    if (length > 0) {
      combineBits(operation, sources, db.set(destination, Encoding.RawString, length).string());
      db.changed(destination, EventClass.String, 'set');
    } else if (db.delete(destination)) {
      db.changed(destination, EventClass.Generic, 'del');
    }
    reply.integer(length);
  },
};
