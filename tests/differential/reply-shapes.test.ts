import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { FrameDecoder } from '@russet/resp';
import { startCluster, startServer } from '@russet/server';
import { expect, onTestFinished, test } from 'vitest';
import { server } from '../../scripts/reference/catalogs';
import { parseReply } from '../../scripts/reference/reply-shape';
import { RawConnection, REDIS_SERVER, startRedis } from '../support';
import { ShapeCheck, variantsOf } from './harness/shapes';
import { parseTranscript } from './harness/transcript';
import { CLUSTER_SAMPLE_CALLS, NEWEST_SAMPLE_CALLS, SAMPLE_CALLS, WITHOUT_SAMPLE } from './sample-calls';

function frameOf(raw: string) {
  const decoder = new FrameDecoder();
  decoder.write(Buffer.from(raw, 'latin1'));
  return decoder.read();
}

function faultsInTranscripts(seen: Set<string>) {
  const folder = new URL('transcripts/', import.meta.url);
  const rounds = readdirSync(folder).flatMap((file) =>
    parseTranscript(readFileSync(new URL(file, folder), 'utf8')),
  );
  return rounds.flatMap((round) => {
    const check = new ShapeCheck(seen);
    const whole = round.filter(({ expected }) => expected.endsWith('\r\n'));
    return whole.flatMap(({ command, expected }) => check.faultIn(command, frameOf(expected)) ?? []);
  });
}

/** The modules' recorded replies, up to a change of protocol. */
function faultsInRecordings(seen: Set<string>) {
  const files = ['json/recorded', 'probabilistic/probabilistic', 'time-series/recorded'];
  const paths = files.map((file) => `../../packages/${file.replace('/', '/test/fixtures/')}.json`);
  const cases = paths.flatMap((path) => JSON.parse(readFileSync(new URL(path, import.meta.url), 'utf8')));
  return cases.flatMap(({ commands, replies }) => {
    const check = new ShapeCheck(seen);
    const end = commands.findIndex(([name]) => /^(hello|p?subscribe)$/i.test(name));
    return commands
      .slice(0, end < 0 ? undefined : end)
      .flatMap((command, i) => (replies[i] && check.faultIn(command, frameOf(replies[i]))) || []);
  });
}

async function faultsInSamples(port: number, seen?: Set<string>, calls = SAMPLE_CALLS) {
  const connection = await RawConnection.open(port);
  onTestFinished(() => connection.close());
  const check = new ShapeCheck(seen);
  const faults = [];
  let lastText = '';
  for (const call of calls) {
    const words = call.map((word) => ({ $LAST: lastText, $PORT: String(port) })[word] ?? word);
    connection.send([words]);
    const { raw, frame } = await connection.next();
    if (frame.type === 'bulk') lastText = Buffer.from(frame.bytes).toString('latin1');
    faults.push(frame.type === 'error' ? `${call.join(' ')}: ${raw}` : check.faultIn(words, frame));
  }
  return faults.filter(Boolean);
}

test('every declared reply has been seen, from Redis in a transcript or from Russet in a sample', async () => {
  const dir = mkdtempSync(join(tmpdir(), 'russet-shapes-'));
  const russet = await startServer({ dir, config: { 'enable-debug-command': 'yes' } });
  onTestFinished(() => russet.close().finally(() => rmSync(dir, { recursive: true })));
  const seen = new Set<string>();
  expect(faultsInTranscripts(seen)).toEqual([]);
  expect(faultsInRecordings(seen)).toEqual([]);
  expect(await faultsInSamples(russet.port, seen)).toEqual([]);
  expect(await faultsInSamples(russet.port, seen, NEWEST_SAMPLE_CALLS)).toEqual([]);
  await using cluster = await startCluster({ shards: 1, replicas: 1 });
  const [primary, replica] = cluster.nodes;
  expect(await faultsInSamples(primary.port, seen, CLUSTER_SAMPLE_CALLS)).toEqual([]);
  expect(await faultsInSamples(replica.port, seen, [['cluster', 'failover']])).toEqual([]);
  const checkable = server.all.filter(({ spec }) => spec.reply !== 'any' && spec.run !== undefined);
  const unseen = checkable.flatMap(variantsOf).filter((variant) => !seen.has(variant));
  expect(unseen.sort().join(', ')).toBe(
    WITHOUT_SAMPLE.map((name) => `${name} 0`)
      .sort()
      .join(', '),
  );
});

test.skipIf(!REDIS_SERVER)("Redis's replies to the samples have the declared shapes", async () => {
  const redis = await startRedis();
  onTestFinished(redis.close);
  expect(await faultsInSamples(redis.port)).toEqual([]);
});

test.for([
  ['GET k', ':1\r\n'],
  ['LLEN k', '$-1\r\n'],
  ['SET k v', '$-1\r\n'],
  ['SET k v', '+FINE\r\n'],
  ['LPOP k', '*1\r\n$1\r\na\r\n'],
  ['LPOP k 1', '$1\r\na\r\n'],
  ['ZADD k 1 incr 2 b', '$1\r\n1\r\n'],
  ['ZADD k incr 1 a', ':1\r\n'],
  ['BLPOP k 0', '*1\r\n$1\r\na\r\n'],
  ['BLPOP k 0', '*3\r\n$1\r\na\r\n$1\r\na\r\n$1\r\na\r\n'],
  ['CONFIG GET a', '*1\r\n:1\r\n'],
])('the check refuses %s with the reply %j', ([line, raw]) => {
  expect(new ShapeCheck().faultIn(line.split(' '), frameOf(raw))).toContain('but declares');
});

test('the check looks inside the reply of EXEC', () => {
  const check = new ShapeCheck();
  expect(check.faultIn(['GET', 'k'], frameOf('+QUEUED\r\n'))).toBeUndefined();
  expect(check.faultIn(['EXEC'], frameOf('*1\r\n:1\r\n'))).toContain("declares 'text?'");
});

test.for(['', 'txt', 'text int', '[text', '[...text]', 'get: text; int', 'GET: text'])(
  "'%s' is not a shape",
  (notation) => expect(() => parseReply(notation)).toThrow('is not a reply shape'),
);
