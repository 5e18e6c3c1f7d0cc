import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { REDIS_CLI } from '../support';
import { ask, HOST, moved, twoShards, wire } from './support';

/** Of `a`, which the second shard has. */
const SLOT = 15495;

async function start(options) {
  const cluster = await twoShards(options);
  const [target, source, replica] = await Promise.all(
    cluster.nodes.map(async (node) => ({
      ...(await wire(node)),
      port: node.port,
      id: node.engine.call('CLUSTER', 'MYID'),
    })),
  );
  return { cluster, target, source, replica };
}

const setSlot = (action, { id }) => `CLUSTER SETSLOT ${SLOT} ${action} ${id}`;

test('a client moves a slot with SETSLOT and MIGRATE', async () => {
  const { cluster, source, target } = await start({ replicas: 1 });
  await source.say('MSET {a}1 x {a}2 y');
  await source.say(setSlot('MIGRATING', target));
  expect(await target.say('ASKING', 'GET {a}3')).toBe(`+OK | ${moved(SLOT, source)}`);
  await target.say(setSlot('IMPORTING', source));
  expect(await source.say('CLUSTER NODES')).toContain(`[${SLOT}->-${target.id}]`);
  expect(await source.say(`MIGRATE ${HOST} ${target.port} {a}1 0 5000`, 'GET {a}1', 'GET {a}2')).toBe(
    `+OK | ${ask(SLOT, target)} | $1 y`,
  );
  expect(await target.say('ASKING', 'GET {a}1')).toBe('+OK | $1 x');

  expect(await source.say(setSlot('NODE', target))).toContain('while I still hold keys');
  expect(await target.say(setSlot('NODE', target))).toContain(`Node ${source.id} still holds keys`);
  await source.say(`MIGRATE ${HOST} ${target.port} {a}2 0 5000`);
  expect(await target.say(setSlot('NODE', target), 'MGET {a}1 {a}2')).toBe('+OK | *2 $1 x $1 y');
  expect(await source.say('GET {a}1', setSlot('NODE', target))).toBe(`${moved(SLOT, target)} | +OK`);
  expect(await source.say('CLUSTER NODES')).not.toContain('[');
  await cluster.replicated();
  expect(cluster.replicasOf('a')[0].engine.call('DBSIZE')).toBe(2);
});

test('a held move that a client has finished loses nothing', async () => {
  const { cluster, source, target } = await start();
  await source.say('SET a x');
  const move = await cluster.beginMove('a');
  await target.say(setSlot('NODE', target));
  await move.finish();
  expect(await target.say('GET a')).toBe('$1 x');
});

test('nodes disagree until one takes the slot', async () => {
  const { source, target } = await start();
  await source.say(setSlot('MIGRATING', target), `CLUSTER SETSLOT ${SLOT} STABLE`);
  expect(await source.say('GET a', setSlot('NODE', target), 'GET a')).toBe(
    `$-1 | +OK | ${moved(SLOT, target)}`,
  );
  expect(await target.say('GET a')).toBe(moved(SLOT, source));
  expect(await source.say(setSlot('NODE', source), 'GET a')).toBe('+OK | $-1');
});

test('DELSLOTS and ADDSLOTS move empty slots, and those who wait for them', async () => {
  const { cluster, source, target } = await start();
  const [subscriber, blocked] = await Promise.all([wire(source), wire(source)]);
  await subscriber.say('SSUBSCRIBE a');
  blocked.send('BLPOP a 0');
  expect(await target.say('CLUSTER ADDSLOTSRANGE 8192 16383')).toBe('-ERR Slot 8192 is already busy');
  expect(await source.say('CLUSTER DELSLOTS 15495', 'GET a', 'GET foo', 'CLUSTER DELSLOTS 15495')).toBe(
    '+OK | -CLUSTERDOWN Hash slot not served | $-1 | -ERR Slot 15495 is already unassigned',
  );
  expect(await subscriber.next()).toContain('sunsubscribe');
  expect(await source.say('CLUSTER INFO')).toContain('cluster_state:fail cluster_slots_assigned:16383');
  expect(await source.say('CLUSTER NODES')).toContain('8192-15494 15496-16383');

  await target.say('CLUSTER DELSLOTSRANGE 8192 16383', 'CLUSTER ADDSLOTSRANGE 8192 16383');
  expect(await blocked.next()).toBe(moved(SLOT, target));
  expect(await source.say('CLUSTER INFO')).toContain('cluster_state:ok');
  expect(cluster.primaryOf('a').port).toBe(target.port);
});

test("bad calls get Redis's errors, and change nothing", async () => {
  const { source, target, replica } = await start({ replicas: 1 });
  const before = await source.say('CLUSTER SLOTS');
  for (const [node, line, error] of [
    [source, 'CLUSTER DELSLOTS 1 1', 'Slot 1 specified multiple times'],
    [source, 'CLUSTER DELSLOTSRANGE 1 2 5 3', 'start slot number 5 is greater than end slot number 3'],
    [source, 'CLUSTER DELSLOTSRANGE 1 2 3', "wrong number of arguments for 'cluster|delslotsrange' command"],
    [source, 'CLUSTER SETSLOT x NODE x', 'Invalid or out of range slot'],
    [source, 'CLUSTER SETSLOT 1 STABLE x', 'Invalid CLUSTER SETSLOT action'],
    [source, setSlot('IMPORTING', target), `I'm already the owner of hash slot ${SLOT}`],
    [target, setSlot('MIGRATING', source), `I'm not the owner of hash slot ${SLOT}`],
    [source, setSlot('MIGRATING', { id: 'x' }), "I don't know about node x"],
    [source, setSlot('NODE', { id: 'x' }), 'Unknown node x'],
    [source, setSlot('NODE', replica), 'Target node is not a master'],
    [replica, setSlot('NODE', source), 'Please use SETSLOT only with masters.'],
  ])
    expect(await node.say(line)).toContain(`-ERR ${error}`);
  expect(await source.say('CLUSTER SLOTS')).toBe(before);
  expect(await target.say('CLUSTER BUMPEPOCH', 'CLUSTER BUMPEPOCH')).toBe('+BUMPED 3 | +STILL 3');
});

test.skipIf(!REDIS_CLI)('redis-cli reshards', async () => {
  const { source, target } = await start();
  // The first slot of the second shard.
  await source.say('MSET {8209}1 x {8209}2 y');
  const flags = `--cluster-from ${source.id} --cluster-to ${target.id} --cluster-slots 3 --cluster-yes`;
  await promisify(execFile)(REDIS_CLI, `--cluster reshard ${HOST}:${source.port} ${flags}`.split(' '));
  expect(await target.say('MGET {8209}1 {8209}2')).toBe('*2 $1 x $1 y');
});
