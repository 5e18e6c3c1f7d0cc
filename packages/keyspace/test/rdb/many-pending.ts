// Run by many-pending.test.ts in a heap far too small to hold an object for each pending entry.
import { Slice } from '@russet/bytes';
import { STREAM, StreamId } from '@russet/containers/internals';
import { Client, createEngine, dispatch, SlicedSave, saveRdb } from '@russet/keyspace/host';

const count = Number(process.argv[2]);
const { core } = createEngine();
const client = new Client(core);

/** The length of the reply. */
function run(line) {
  dispatch(client, line.split(' ').map(Slice.fromLatin1), performance.now());
  return client.reply.take().length;
}

const groupOf = (key) => core.databases[0].find(Slice.from(key)).as(STREAM).stream.group('g');

run('XGROUP CREATE s g 0 MKSTREAM');
const group = groupOf('s');
const consumer = group.createConsumer('c', 0);
for (let i = 1; i <= count; i++) group.pending.assign(new StreamId(i), consumer, i, 1);

const bytes = { dump: run('DUMP s'), info: run('XINFO STREAM s FULL COUNT 0'), save: 0, slicedSave: 0 };
saveRdb(core, (chunk) => {
  bytes.save += chunk.length;
});
const save = new SlicedSave(core, (chunk) => {
  bytes.slicedSave += chunk.length;
});
run('COPY s t');
run('XGROUP DESTROY s g');
save.step(Infinity);
console.log(JSON.stringify({ copied: groupOf('t').pending.size, bytes }));
