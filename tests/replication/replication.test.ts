import { execFileSync, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import type { Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createEngine } from '@russet/keyspace';
import { encodeCommand } from '@russet/resp';
import { openSocket } from '@russet/resp/client';
import { describe, expect, onTestFinished, test } from 'vitest';
import { freePort } from '../support';
import { cable, caughtUp, eventually, follow, HOST, listen, open, russet, shows } from './nodes';

async function pair(primaryConfig = {}, replicaConfig = {}) {
  const [primary, replica] = await Promise.all([russet(primaryConfig), russet(replicaConfig)]);
  const link = await cable(primary);
  await follow(replica, link);
  return { primary, replica, link };
}

function folder() {
  const dir = mkdtempSync(join(tmpdir(), 'russet-replication-'));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true }));
  return dir;
}

describe('a replica', () => {
  test('takes a snapshot made under writes, then the stream', async () => {
    const primary = await russet({ 'rdb-key-save-delay': 50 });
    await primary.call('DEBUG', 'POPULATE', 3000, 'key', 1000);
    const replica = await russet({ replicaof: `${HOST} ${primary.port}` });
    for (let i = 0; i < 300; i++) await primary.call('APPEND', `key:${i * 10}`, 'more');
    await caughtUp(primary, replica);
    expect(await replica.call('DEBUG', 'DIGEST')).toBe(await primary.call('DEBUG', 'DIGEST'));
    expect(await replica.call('SET', 'a', 1)).toMatch(/^-READONLY/);
    expect(await replica.call('ROLE')).toEqual([
      'slave',
      HOST,
      primary.port,
      'connected',
      expect.any(Number),
    ]);
    expect((await primary.call('ROLE'))[2]).toEqual([[HOST, `${replica.port}`, expect.any(String)]]);
  });

  test('applies a transaction once, wherever the link is cut', async () => {
    const { primary, replica, link } = await pair();
    await primary.call('SELECT', 3);
    await replica.call('SELECT', 3);
    const cuts = [1, 15, 20, 36, 57, 70];
    for (const [round, bytes] of cuts.entries()) {
      link.cutAfter(bytes);
      await primary.call('EVAL', "redis.call('incr', 'a') redis.call('incr', 'b')", 0);
      await eventually(async () => {
        const [a, b] = await replica.call('MGET', 'a', 'b');
        if (a !== b) replica.warnings.push('half a transaction');
        expect(a).toBe(`${round + 1}`);
      });
    }
    expect(replica.warnings).not.toContain('half a transaction');
    await shows(primary, { sync_full: '1', sync_partial_ok: `${cuts.length}` });
  });

  test('syncs in full once the backlog has moved on', async () => {
    const { primary, replica, link } = await pair({ 'repl-backlog-size': 16384 });
    link.cutAfter(1);
    await primary.call('SET', 'big', 'x'.repeat(200_000));
    await caughtUp(primary, replica);
    expect(await replica.call('STRLEN', 'big')).toBe(200_000);
    await shows(primary, { sync_full: '2', sync_partial_err: '1' });
  });

  test('hides an expired key until the primary deletes it', async () => {
    const { primary, replica } = await pair();
    await primary.call('SET', 'key', 1, 'EX', 100);
    await caughtUp(primary, replica);
    replica.server.engine.clock.advance(200_000);
    await primary.call('INCR', 'key');
    await caughtUp(primary, replica);
    expect([await replica.call('GET', 'key'), await replica.call('DBSIZE')]).toEqual([null, 1]);
    replica.server.engine.clock.advance(-200_000);
    expect(await replica.call('GET', 'key')).toBe('2');
    primary.server.engine.clock.advance(200_000);
    await caughtUp(primary, replica);
    expect(await replica.call('DBSIZE')).toBe(0);
  });

  test('that is writable keeps its writes to itself, and expires them', async () => {
    const { replica } = await pair({}, { 'replica-read-only': 'no' });
    const second = await russet();
    await follow(second, replica);
    expect(await replica.call('SET', 'local', 1, 'PX', 1)).toBe('OK');
    await shows(replica, { expired_keys: '1', master_repl_offset: '0' });
    expect(await second.call('DBSIZE')).toBe(0);
  });

  test('logs in, and refuses stale reads if told to', async () => {
    const primary = await russet();
    await primary.call('ACL', 'SETUSER', 'copier', 'on', '>secret', '+psync', '+replconf');
    const replica = await russet({
      masteruser: 'copier',
      masterauth: 'wrong',
      'replica-serve-stale-data': 'no',
    });
    await replica.call('REPLICAOF', HOST, primary.port);
    await shows(replica, { master_link_error: 'the primary refused masterauth (WRONGPASS)' });
    expect(await replica.call('GET', 'a')).toMatch(/^-MASTERDOWN/);
    await replica.call('CONFIG', 'SET', 'masterauth', 'secret');
    await caughtUp(primary, replica);
    expect(await replica.call('GET', 'a')).toBe(null);
  });

  test.skipIf(spawnSync('openssl', ['version']).error)('connects over TLS', async () => {
    const dir = folder();
    const [key, certificate] = [join(dir, 'key'), join(dir, 'certificate')];
    const request = 'req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=test'.split(' ');
    execFileSync('openssl', [...request, '-keyout', key, '-out', certificate], { stdio: 'ignore' });
    const tls = { 'tls-key-file': key, 'tls-cert-file': certificate, 'tls-ca-cert-file': certificate };
    const port = await freePort();
    const primary = await russet({ ...tls, 'tls-port': port });
    const replica = await russet({ ...tls, 'tls-replication': 'yes' });
    await follow(replica, { port });
    await primary.call('SET', 'a', 1);
    expect(await primary.call('WAIT', 1, 0)).toBe(1);
    expect(await replica.call('GET', 'a')).toBe('1');
  });

  test('leaves no socket or timer once closed', async () => {
    const resources = () =>
      process.getActiveResourcesInfo().filter((kind) => /TCP|Timeout/.test(kind)).length;
    const before = resources();
    const [primary, replica] = [await russet(), await russet()];
    await follow(replica, primary);
    await Promise.all([replica.server.close(), primary.server.close()]);
    await expect.poll(resources, { timeout: 10_000 }).toBeLessThanOrEqual(before + 1);
  });
});

describe('a primary that misbehaves', () => {
  const ID = 'a'.repeat(40);

  function snapshot() {
    const engine = createEngine();
    engine.call('SET', 'new', 'value');
    return Buffer.from(engine.snapshot());
  }

  /** Answers each PSYNC with `answer`, and returns a replica with one key and the ids that it asked for. */
  async function followScript(answer: (socket: Socket) => void) {
    const asked: string[] = [];
    const primary = await listen((socket) =>
      socket.on('data', (chunk) => {
        const words = chunk.toString().split('\r\n');
        if (words[2] === 'PSYNC') {
          asked.push(words[4]);
          answer(socket);
        } else if (words[4] !== 'ACK') socket.write('+OK\r\n');
      }),
    );
    const replica = await russet({ 'repl-timeout': 1 });
    await replica.call('SET', 'old', 'value');
    await replica.call('REPLICAOF', HOST, primary.port);
    return { replica, asked };
  }

  const fullSync = (rdb: Buffer, length = rdb.length) =>
    Buffer.concat([Buffer.from(`\n+FULLRESYNC ${ID} 0\r\n\n$${length}\r\n`), rdb]);
  const damaged = () => Buffer.from(snapshot().toString('latin1').replace('value', 'valve'), 'latin1');

  test.for([
    ['damaged', (socket) => socket.write(fullSync(damaged())), /checksum/],
    [
      'cut short',
      (socket) => socket.end(fullSync(snapshot().subarray(0, -3), 9999)),
      /closed the connection/,
    ],
    ['stalled', (socket) => socket.write(fullSync(snapshot().subarray(0, 20), 9999)), /silent/],
  ])('leaves the old data when its snapshot is %s', async ([, answer, cause]) => {
    const { replica } = await followScript(answer);
    await shows(replica, { master_link_status: 'down', master_link_error: expect.stringMatching(cause) });
    expect(await replica.call('KEYS', '*')).toEqual(['old']);
  });

  test.for([
    ['is unknown', ['FT.DROPINDEX a'], /FT.DROPINDEX/],
    ['fails', ['LPUSH new 1'], /WRONGTYPE/],
    ['fails in a transaction', ['MULTI', 'SET b 1', 'INCR new', 'EXEC'], /not an integer/],
  ])('is dropped when a command %s', async ([, commands, cause]) => {
    const stream = [...commands, 'SET after 1'].map((line) => encodeCommand(line.split(' ')));
    const { replica, asked } = await followScript((socket) =>
      socket.write(Buffer.concat([fullSync(snapshot()), ...stream])),
    );
    await eventually(() => expect(asked).toEqual(['?', '?']));
    expect(replica.warnings[0]).toMatch(cause);
    expect(await replica.call('EXISTS', 'after')).toBe(0);
  });
});

describe('a primary', () => {
  test('answers SYNC with a counted snapshot and the writes', async () => {
    const primary = await russet();
    const socket = await openSocket({ port: primary.port });
    onTestFinished(() => void socket.destroy());
    let received = '';
    socket.on('data', (chunk) => (received += chunk.toString('latin1'))).write('SYNC\r\n');
    await shows(primary, { slave0: expect.stringContaining('online') });
    await primary.call('SET', 'a', 1);
    await eventually(() => {
      const [header, length] = /^\$(\d+)\r\n(?=REDIS)/.exec(received);
      expect(received.slice(header.length + Number(length))).toBe(
        '*2\r\n$6\r\nSELECT\r\n$1\r\n0\r\n*3\r\n$3\r\nSET\r\n$1\r\na\r\n$1\r\n1\r\n',
      );
    });
  });

  test('drops a replica that reads nothing', async () => {
    const primary = await russet({ 'client-output-buffer-limit': 'replica 2mb 0 0' });
    const socket = await openSocket({ port: primary.port });
    onTestFinished(() => void socket.destroy());
    socket.on('error', () => {}).write('PSYNC ? -1\r\n');
    await shows(primary, { connected_slaves: '1' });
    for (let i = 0; i < 40; i++) await primary.call('SET', 'a', Buffer.alloc(1 << 20));
    await shows(primary, { connected_slaves: '0', client_output_buffer_limit_disconnections: '1' });
    expect(Number((await primary.info()).repl_backlog_histlen)).toBeLessThan(2 << 20);
  });

  test('counts replicas for WAIT and min-replicas-to-write', async () => {
    const { primary, replica } = await pair({ 'min-replicas-to-write': 1 });
    await eventually(async () => expect(await primary.call('SET', 'a', 1)).toBe('OK'));
    expect(await primary.call('WAIT', 1, 0)).toBe(1);
    expect(await primary.call('WAIT', 2, 20)).toBe(1);
    await replica.call('CLIENT', 'PAUSE', 60_000, 'WRITE');
    await primary.call('SET', 'a', 2);
    expect(await primary.call('WAIT', 1, 20)).toBe(0);
    await replica.server.close();
    await eventually(async () => expect(await primary.call('SET', 'a', 3)).toMatch(/^-NOREPLICAS/));
  });

  test('counts synced AOFs for WAITAOF', async () => {
    const durable = () => russet({ appendonly: 'yes' }, { dir: folder() });
    const [primary, replica, volatile] = [await durable(), await durable(), await russet()];
    expect(await volatile.call('WAITAOF', 1, 0, 0)).toMatch(/appendonly is disabled/);
    await Promise.all([follow(replica, primary), follow(volatile, primary)]);
    await primary.call('SET', 'a', 1);
    expect(await primary.call('WAITAOF', 1, 1, 0)).toEqual([1, 1]);
    expect(await primary.call('WAITAOF', 0, 2, 20)).toEqual([1, 1]);
  });

  test('does not resume from a snapshot after which it kept no history', async () => {
    const primary = await russet();
    const ask = async (...lines) => {
      const socket = await openSocket({ port: primary.port });
      onTestFinished(() => void socket.destroy());
      let reply = [];
      for (const line of lines) {
        socket.write(`${line}\r\n`);
        reply = await once(socket, 'data');
      }
      return String(reply).split(/\s/);
    };
    const [, id, offset] = await ask('REPLCONF rdb-only 1', 'PSYNC ? -1');
    await primary.call('SET', 'missed', 1);
    await follow(await russet(), primary);
    expect((await ask(`PSYNC ${id} ${Number(offset) + 1}`))[0]).toBe('+FULLRESYNC');
  });

  test('syncs its replicas again after loading other data', async () => {
    const [primary, replica] = [await russet({ save: '' }, { dir: folder() }), await russet()];
    await follow(replica, primary);
    for (const line of ['SET saved 1', 'SAVE', 'SET unsaved 1', 'DEBUG RELOAD NOSAVE'])
      await primary.call(...line.split(' '));
    await caughtUp(primary, replica);
    expect(await replica.call('KEYS', '*')).toEqual(['saved']);
  });

  test('holds writes back at SHUTDOWN until its replicas have caught up', async () => {
    const { primary, replica } = await pair({ 'shutdown-timeout': 1000 });
    const [admin, writer] = [await open(primary.port), await open(primary.port)];
    const shutDown = async () => {
      const reply = admin.call('SHUTDOWN');
      await eventually(async () => expect(await primary.call('CLIENT', 'LIST')).toMatch('cmd=shutdown'));
      return { reply };
    };
    await replica.call('CLIENT', 'PAUSE', 60_000, 'WRITE');
    await primary.call('INCR', 'n');
    const aborted = await shutDown();
    const held = writer.call('INCR', 'n');
    await eventually(async () => expect(await primary.call('CLIENT', 'LIST')).toMatch('cmd=incr'));
    expect([await primary.call('GET', 'n'), await primary.call('SHUTDOWN', 'ABORT')]).toEqual(['1', 'OK']);
    expect([await aborted.reply, await held]).toEqual([expect.stringMatching(/^-ERR Errors trying/), 2]);

    const finished = await shutDown();
    await replica.call('CLIENT', 'UNPAUSE');
    expect(await finished.reply).toMatch(/closed/);
    expect(await replica.call('GET', 'n')).toBe('2');
  });

  test('waits no longer than shutdown-timeout', async () => {
    const { primary, replica } = await pair({ 'shutdown-timeout': 1 });
    await replica.call('CLIENT', 'PAUSE', 60_000, 'WRITE');
    await primary.call('INCR', 'n');
    expect(await primary.call('SHUTDOWN')).toMatch(/closed/);
  });

  test('changes places with its replica, and no one syncs in full', async () => {
    const { primary, replica } = await pair();
    const [sibling, child] = [await russet(), await russet()];
    await Promise.all([follow(sibling, primary), follow(child, replica)]);
    await primary.call('INCR', 'n');
    const blocked = (await open(primary.port)).call('BLPOP', 'nothing', 0);
    await shows(primary, { blocked_clients: '1' });
    await caughtUp(primary, replica, sibling, child);
    await replica.call('REPLICAOF', 'NO', 'ONE');
    await replica.call('INCR', 'n');
    await Promise.all([follow(primary, replica), follow(sibling, replica)]);
    await caughtUp(replica, primary, sibling, child);
    for (const node of [primary, sibling, child]) expect(await node.call('GET', 'n')).toBe('2');
    expect(await blocked).toMatch(/^-UNBLOCKED/);
    await shows(replica, { sync_full: '1', sync_partial_ok: '3' });
  });

  test('loses the writes that it took after its replica was promoted', async () => {
    const { primary, replica } = await pair();
    await replica.call('REPLICAOF', 'NO', 'ONE');
    await replica.call('SET', 'b', 1);
    const steps = [['MULTI'], ['SET', 'a', 1], ['REPLICAOF', HOST, replica.port], ['EXEC']];
    for (const step of steps) await primary.call(...step);
    await caughtUp(replica, primary);
    expect(await primary.call('KEYS', '*')).toEqual(['b']);
  });
});
