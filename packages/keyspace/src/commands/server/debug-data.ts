import { Slice } from '@russet/bytes';
import { Encoding } from '@russet/containers';
import { countArgument } from '../../arguments';
import type { DebugSpec } from '../../catalog/catalog';
import { EventClass } from '../../data/events';

const populate: DebugSpec = {
  name: 'populate',
  arity: -3,
  syntax: 'count [prefix [size]]',
  summary: 'Creates the keys prefix:0, prefix:1 and so on that do not exist yet.',
  run(client, args) {
    const { db, core } = client;
    const count = countArgument(args[2]);
    const prefix = args[3]?.latin1() ?? 'key';
    const size = args.length > 4 ? countArgument(args[4]) : 0;
    const { used } = core.entries;
    for (let i = 0; i < count; i++) {
      core.entries.used = used;
      const key = Slice.fromLatin1(`${prefix}:${i}`);
      if (db.write(key) !== undefined) continue;
      const value = Slice.fromLatin1(`value:${i}`).bytes;
      const { bytes, start, end } = db.set(key, Encoding.String, size || value.length);
      bytes.fill(0, start, end).set(value.subarray(0, end - start), start);
      db.changed(key, EventClass.String, 'set');
      client.propagate('SET', key, new Slice(bytes, start, end));
    }
    client.reply.ok();
  },
};

export const dataDebugging: DebugSpec[] = [populate];
