import { Slice } from '@russet/bytes';
import { Client, createEngine, dispatch, saveRdb } from '@russet/keyspace/host';
import { FrameDecoder } from '@russet/resp';
import { FIXTURE_TIME } from '../../../../tests/support/rdb-fixtures';

function plain(frame) {
  if (frame.type === 'error') throw new Error(Buffer.from(frame.bytes).toString('latin1'));
  if (frame.items) return frame.items.map(plain);
  if (frame.bytes) return Buffer.from(frame.bytes).toString('latin1');
  return typeof frame.value === 'bigint' ? String(frame.value) : (frame.value ?? null);
}

/** An engine whose time stands still, and a `call` whose strings hold one byte per character. */
export function start(config = {}, seed = 1) {
  const { core, clock } = createEngine({ config, seed, now: () => FIXTURE_TIME });
  const client = new Client(core);
  client.canBlock = false;
  const decoder = new FrameDecoder();
  const call = (...words) => {
    const args = words.map((word) =>
      typeof word === 'object' ? Slice.from(word) : Slice.fromLatin1(`${word}`),
    );
    dispatch(client, args);
    decoder.write(client.reply.take());
    return plain(decoder.read());
  };
  return { core, clock, call };
}

export function saved(core, options = {}) {
  const chunks = [];
  saveRdb(core, (chunk) => chunks.push(chunk), options);
  return Buffer.concat(chunks);
}
