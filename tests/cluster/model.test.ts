import { Random } from '@russet/bytes/internals';
import { expect, test } from 'vitest';
import { twoShards } from './support';

const TAGS = ['a', 'b', 'c'];

/** Follows redirections from any node, as a client does. */
function send({ nodes }, first, command) {
  let [node, isAsking] = [first, false];
  for (let hops = 0; hops < 3; hops++) {
    using connection = node.engine.connect();
    try {
      if (isAsking) connection.call('ASKING');
      return connection.call(...command);
    } catch (error) {
      if (!['MOVED', 'ASK'].includes(error.code)) throw error;
      node = nodes.find(({ port }) => error.message.endsWith(`:${port}`));
      isAsking = error.code === 'ASK';
    }
  }
  throw new Error(`Too many redirections for ${command}`);
}

test.for([1, 2])('random writes, moves and failovers keep the data of a plain map; seed %i', async (seed) => {
  const random = new Random(seed);
  const pick = (choices) => choices[random.below(choices.length)];
  const cluster = await twoShards({ shards: 3, replicas: 2 });
  const model = new Map();
  const held = new Map();
  for (let step = 0; step < 40; step++) {
    for (let i = 0; i < 10; i++) {
      const key = `{${pick(TAGS)}}${random.below(6)}`;
      const call = (name) => send(cluster, pick(cluster.nodes), [name, key]);
      if (random.below(4) === 0) expect(call('DEL')).toBe(Number(model.delete(key)));
      else expect(call('INCR')).toBe(model.set(key, (model.get(key) ?? 0) + 1).get(key));
    }
    const tag = pick(TAGS);
    const choice = random.below(3);
    if (choice === 0) await cluster.failover(pick(cluster.nodes));
    else if (held.has(tag))
      await held
        .get(tag)
        .finish()
        .then(() => held.delete(tag));
    else if (choice === 1) await cluster.moveSlot(tag);
    else held.set(tag, await cluster.beginMove(tag));
  }
  for (const move of held.values()) await move.finish();
  await cluster.replicated();
  const keysOf = ({ engine }) => engine.call('KEYS', '*').sort();
  expect(cluster.primaries.flatMap(keysOf).sort()).toEqual([...model.keys()].sort());
  for (const [key, count] of model) {
    for (const { engine } of [cluster.primaryOf(key), ...cluster.replicasOf(key)]) {
      engine.call('READONLY');
      expect(engine.call('GET', key)).toBe(`${count}`);
    }
  }
});
