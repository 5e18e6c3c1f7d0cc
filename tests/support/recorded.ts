import { Slice } from '@russet/bytes';
import { Client, Core, catalogSource, dispatch, ENGINE_FEATURES, loadRdb } from '@russet/keyspace/host';
import { expect, test } from 'vitest';

/** A connection with no socket. Commands and raw replies have one character per byte. */
export function rawClient(core) {
  const client = new Client(core);
  const take = () => {
    const bytes = new Slice(client.reply.view()).latin1();
    client.reply.clear();
    return bytes;
  };
  return {
    take,
    call(...words) {
      client.markActive();
      dispatch(
        client,
        words.map((word) => Slice.fromLatin1(String(word))),
      );
      return take();
    },
  };
}

/** Makes each recorded case a test. With `rdb`, each runs on that file's keys. A null reply is not compared. */
export function replayRecordings(cases, extensions, { rdb } = {}) {
  const catalog = catalogSource(ENGINE_FEATURES)(extensions);
  test.for(cases)('$name', ({ commands, replies, pushes = [] }) => {
    const core = new Core(catalog);
    core.config.change([['enable-debug-command', 'yes']]);
    if (rdb !== undefined) loadRdb(core, rdb);
    const client = rawClient(core);
    for (const [i, command] of commands.entries()) {
      const after = i === commands.length - 1 ? pushes.join('') : '';
      const reply = client.call(...command);
      if (replies[i] !== null)
        expect(reply, `${i}: ${command.join(' ').slice(0, 200)}`).toBe(replies[i] + after);
    }
    core.check();
    core.close();
  });
}
