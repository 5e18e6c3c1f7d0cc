import { connect } from '@russet/resp/client';
import { beforeAll, describe, expect, test } from 'vitest';
import { serverCatalog } from '../../apps/server/src/features';
import { NEWEST_VERSION, versionNumber } from '../../packages/keyspace/src/version';
import { REDIS_SERVER, startRedis } from '../support';

/** History that changed only a reply. Replies stay those of 8.8. */
const REPLIES_ONLY = /^(acl\|(log|getuser)|client\|list|cluster\|slots|command\|info|xautoclaim|xinfo\|\w+)$/;

const pairs = (list) =>
  new Map(list.flatMap((item, i) => (i % 2 === 0 ? [[String(item), list[i + 1]]] : [])));
const isAfter62 = (version) => versionNumber(version) >= versionNumber('7.0.0');

/** Each option with the version that Redis gives it, or the group that holds it. */
function datedOptions(docs, inherited) {
  return (docs.get('arguments') ?? []).map(pairs).flatMap((argument) => {
    const since = argument.get('since')?.toString() ?? inherited;
    const own = argument.has('token') && since ? [[String(argument.get('token')), since]] : [];
    return [...own, ...datedOptions(argument, since)];
  });
}

describe.skipIf(!REDIS_SERVER)("by Redis's COMMAND DOCS", () => {
  const docs = new Map();
  // HELP is declared once for all, and takes the version of its command. The server here lacks the dotted ones.
  const commands = serverCatalog().all.filter(
    ({ name, spec }) => name !== 'help' && !name.includes('.') && spec.since !== NEWEST_VERSION,
  );

  beforeAll(async () => {
    const server = await startRedis();
    const redis = await connect({ port: server.port });
    const add = (list) => {
      for (const [name, fields] of pairs(list)) {
        docs.set(name.toLowerCase(), pairs(fields));
        add(pairs(fields).get('subcommands') ?? []);
      }
    };
    add(await redis.call('COMMAND', 'DOCS'));
    redis.close();
    await server.close();
  });

  test('each command has its first version', () => {
    for (const { fullName, spec } of commands)
      expect.soft(spec.since, fullName).toBe(String(docs.get(fullName).get('since')));
  });

  test('each option that came after 6.2 is an addition of its version', () => {
    for (const { fullName, spec } of commands) {
      for (const [option, since] of datedOptions(docs.get(fullName)).filter(([, since]) =>
        isAfter62(since),
      )) {
        const addition = spec.additions?.find(({ options }) => options?.split(' ').includes(option));
        expect.soft(addition?.since, `${fullName} ${option}`).toBe(since);
      }
    }
  });

  test('each entry of history after 6.2 has an addition', () => {
    for (const { fullName, spec } of commands.filter(({ fullName }) => !REPLIES_ONLY.test(fullName))) {
      const history = (docs.get(fullName).get('history') ?? []).map(([since]) => String(since));
      const declared = (spec.additions ?? []).map(({ since }) => since);
      expect.soft(declared, fullName).toEqual(expect.arrayContaining(history.filter(isAfter62)));
    }
  });
});
