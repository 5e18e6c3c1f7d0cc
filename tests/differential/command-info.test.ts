import { startServer } from '@russet/server';
import { beforeAll, describe, expect, test } from 'vitest';
import { RawConnection, REDIS_SERVER, startRedis } from '../support';
import { toTree } from './harness/comparisons';

const textOf = (frame) => Buffer.from(frame.bytes).toString();
const fieldOf = (map, name) =>
  map.items[map.items.findIndex((item, i) => i % 2 === 0 && textOf(item) === name) + 1];

async function ask(connection, ...command) {
  connection.send([command]);
  return (await connection.next()).frame;
}

async function open({ port }) {
  const connection = await RawConnection.open(port);
  await connection.call('HELLO', 3);
  return connection;
}

/** Without the subcommands, which are compared under their own names, and the key specs' notes, which are prose. */
async function infoOf(connection, name) {
  const [info] = (await ask(connection, 'COMMAND', 'INFO', name)).items;
  return info.type === 'null' ? null : info.items.slice(0, 9).map((frame) => withoutNotes(toTree(frame)));
}

function withoutNotes(tree) {
  if (!Array.isArray(tree)) return tree;
  return tree.filter((item, i) => item !== 'bulk notes' && tree[i - 1] !== 'bulk notes').map(withoutNotes);
}

/** Russet's commands and subcommands, each with its info, by group. */
async function russetGroups() {
  const server = await startServer({ port: 0, config: { 'redis-version': '8.8' } });
  const russet = await open(server);
  const groups = new Map();
  for (const name of (await ask(russet, 'COMMAND', 'LIST')).items.map(textOf)) {
    const group = textOf(fieldOf((await ask(russet, 'COMMAND', 'DOCS', name)).items[1], 'group'));
    // The server here is built without these modules. Their packages compare with recordings.
    if (group === 'module' && name.includes('.')) continue;
    groups.set(group, [...(groups.get(group) ?? []), [name, await infoOf(russet, name)]]);
  }
  russet.close();
  await server.close();
  return groups;
}

const groups = await russetGroups();

describe.skipIf(!REDIS_SERVER)('COMMAND INFO is the same as in Redis', () => {
  let redis = {};
  beforeAll(async () => {
    const server = await startRedis();
    redis = await open(server);
    return server.close;
  });

  test.for([...groups.keys()])('group %s.', async (group) => {
    // Redis puts the commands of vector sets in no ACL category.
    const compared = (info) => (group === 'module' ? info.toSpliced(6, 1) : info);
    for (const [name, info] of groups.get(group))
      expect.soft(compared(info), name).toEqual(compared(await infoOf(redis, name)));
  });
});
