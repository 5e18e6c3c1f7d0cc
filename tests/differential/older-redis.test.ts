// Russet, with the version of whichever Redis REDIS_7_SERVER names, must have and lack what that Redis has and lacks.

import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { ABSENT_COMMANDS } from '../../scripts/reference/absent-commands';
import { caughtUp, follow, redis, russet } from '../replication/nodes';
import { RawConnection, REDIS_7_SERVER } from '../support';
import { planRound } from './harness/round';
import { LACKING, LOOK_ALIKES, NEWER_CALLS, wordsOf } from './newer-calls';

const ROUNDS = Number(process.env.DIFFERENTIAL_ROUNDS ?? 10);
const GROUPS = readdirSync(new URL('generators', import.meta.url)).map((file) => file.replace(/\.ts$/, ''));

/** What an older Redis replies for a missing key, before it has read the options. */
const NOTHING_FOUND = { BITCOUNT: ':0\r\n', HSCAN: '*2\r\n$1\r\n0\r\n*0\r\n' };

/** Redis 7.0 documents some of their options as plain strings, or with old spellings. */
const LOOSELY_DOCUMENTED = ['bitop', 'pfdebug', 'client|kill', 'migrate'];

/** Russet refuses them whatever their options. */
const REFUSED = ['cluster|reset'];

const CRASHES_REDIS = 'error({})';
const KEPT_FROM_REPLICAS = /^CONFIG SET|set_repl/;

async function startBoth() {
  const real = await redis([], REDIS_7_SERVER);
  const { redis_version } = await real.info();
  return { real, ours: await russet({ 'redis-version': redis_version }) };
}

/** The raw replies. That of an EXEC with one reply is that reply. */
async function play({ port }, commands: string[][]): Promise<string[]> {
  const connection = await RawConnection.open(port);
  onTestFinished(() => connection.close());
  connection.send(commands);
  const replies: string[] = [];
  for (const [name] of commands) {
    const { raw } = await connection.next();
    replies.push(name === 'EXEC' ? raw.replace(/^\*1\r\n/, '') : raw);
  }
  connection.close();
  return replies;
}

/** Even seeds, which speak RESP2 and get no pushes. */
async function* roundsOf(group: string): AsyncIterable<string[][]> {
  const generator = (await import(`./generators/${group}.ts`)).default;
  for (let round = 0; round < ROUNDS; round++)
    yield planRound(generator, round * 2)
      .map((step) => step.command)
      .filter((words) => !words[1]?.includes(CRASHES_REDIS));
}

const fieldOf = (list, name) => list.find((_, i) => i % 2 === 1 && list[i - 1] === name);

function tokensOf(docs): string[] {
  const own = fieldOf(docs, 'token')?.toUpperCase() ?? [];
  return [...new Set([own, (fieldOf(docs, 'arguments') ?? []).flatMap(tokensOf)].flat())].sort();
}

describe.skipIf(!REDIS_7_SERVER)('beside an older Redis', () => {
  test('the commands, their arities and the ACL categories are the same', async () => {
    const { real, ours } = await startBoth();
    const absent = Object.values(ABSENT_COMMANDS).flat();
    const aritiesOf = async (node) =>
      (await node.call('COMMAND'))
        .filter(([name]) => !absent.includes(name))
        // Of CLUSTER, Russet has only the subcommands that clients use.
        .flatMap((info) => (info[0] === 'cluster' ? [info] : [info, ...(info[9] ?? [])]))
        .map(([name, arity]) => `${name} ${arity}`)
        .sort();
    expect(await aritiesOf(ours)).toEqual(await aritiesOf(real));
    expect(await ours.call('ACL', 'CAT')).toEqual(await real.call('ACL', 'CAT'));
  });

  test('COMMAND DOCS names the same options', async () => {
    const { real, ours } = await startBoth();
    for (const name of await ours.call('COMMAND', 'LIST')) {
      const [mine, theirs] = await Promise.all(
        [ours, real].map((node) => node.call('COMMAND', 'DOCS', name)),
      );
      if (!LOOSELY_DOCUMENTED.includes(name) && !REFUSED.includes(name))
        expect.soft(tokensOf(mine[1]), name).toEqual(tokensOf(theirs[1]));
    }
  });

  test('each newer call gets the same refusal, and each look-alike none', async () => {
    const { real, ours } = await startBoth();
    for (const line of [...NEWER_CALLS.map(([, line]) => line), ...LOOK_ALIKES]) {
      const commands = [['FLUSHALL'], ...wordsOf(line)];
      const [mine, theirs] = await Promise.all([play(ours, commands), play(real, commands)]);
      const refusals = (replies) => replies.map((reply) => (reply.startsWith('-') ? reply : 'accepted'));
      expect.soft(refusals(mine), line).toEqual(refusals(theirs));
    }
  });

  test.for(GROUPS)('neither runs what the other lacks: %s.', async (group) => {
    const { real, ours } = await startBoth();
    const faults: string[] = [];
    for await (const commands of roundsOf(group)) {
      const [mine, theirs] = await Promise.all([play(ours, commands), play(real, commands)]);
      commands.forEach((command, i) => {
        if (NOTHING_FOUND[command[0].toUpperCase()] === theirs[i] && mine[i] === '-ERR syntax error\r\n')
          return;
        const lacksAlone = (one, other) => LACKING.test(one[i]) && !other[i].startsWith('-');
        if (lacksAlone(mine, theirs) || lacksAlone(theirs, mine))
          faults.push(
            JSON.stringify(
              [(command[0] === 'EXEC' ? commands[i - 1] : command).join(' '), mine[i], theirs[i]].map(
                (text) => text.slice(0, 120),
              ),
            ),
          );
      });
    }
    expect(faults).toEqual([]);
  });

  test.for(GROUPS)('it follows Russet, and skips nothing: %s.', async (group) => {
    const { real, ours } = await startBoth();
    const [, dir] = await real.call('CONFIG', 'GET', 'dir');
    // Versions spell scores differently in a digest, so one engine takes both.
    const judge = await russet();
    const digestOf = (rdb) => {
      judge.server.engine.restore(rdb);
      return judge.call('DEBUG', 'DIGEST');
    };
    await follow(real, ours);
    for await (const commands of roundsOf(group)) {
      await play(
        ours,
        commands.filter((words) => !KEPT_FROM_REPLICAS.test(words.join(' '))),
      );
      await caughtUp(ours, real);
      expect(await real.info()).toMatchObject({ unexpected_error_replies: '0' });
      await real.call('SAVE');
      expect(await digestOf(readFileSync(join(dir, 'dump.rdb')))).toBe(
        await digestOf(ours.server.engine.snapshot()),
      );
    }
  });
});
