import { describe, expect, test } from 'vitest';
import { setUp } from './recording-engine';

test('a transaction reaches the feed as one, without its reads and failures', () => {
  const { connect, feed } = setUp();
  const { call } = connect('MULTI', 'SET a x', 'INCR a', 'GET a', 'SET b 1');
  expect(call('EXEC')).toBe('OK -ERR value is not an integer or out of range x OK');
  expect(feed).toEqual(['MULTI SET a x SET b 1 EXEC']);
});

test('a refused command dooms the transaction', () => {
  const { call } = setUp('MULTI', 'SET a 1', 'GET');
  expect([call('EXEC'), call('DBSIZE')]).toEqual([
    '-EXECABORT Transaction discarded because of previous errors.',
    '0',
  ]);
});

describe('WATCH', () => {
  test.each([
    ['SET k v', '*-1'],
    ['PEXPIRE k 50', '*-1'],
    ['RENAME other k', '*-1'],
    ['FLUSHALL', '*-1'],
    ['SWAPDB 0 1', '*-1'],
    ['SET missing 1', '*-1'],
    ['SET k 1 NX', 'PONG'],
    ['LPUSH k a', 'PONG'],
    ['DEL missing other', 'PONG'],
    ['SWAPDB 1 2', 'PONG'],
  ])('after %s, EXEC gives %s', (change, reply) => {
    const { connect, call } = setUp('MSET k v other v');
    const watcher = connect('WATCH k missing', 'MULTI', 'PING');
    call(change);
    expect(watcher.call('EXEC')).toBe(reply);
  });

  test('expiry is a change, unless it came before the WATCH', () => {
    const { core, clock, connect, call } = setUp('SET k v PX 10');
    core.expiry.isEnabled = false;
    const early = connect('WATCH k', 'MULTI', 'PING');
    clock.advance(11);
    const late = connect('WATCH k', 'MULTI', 'PING');
    expect([early.call('EXEC'), call('GET k'), late.call('EXEC')]).toEqual(['*-1', '$-1', 'PONG']);
  });
});

describe('blocked clients', () => {
  test('are served in order of arrival, passing over one that has left', () => {
    const { connect, call } = setUp();
    const waiters = Array.from({ length: 4 }, () => connect('BLPOP list 0'));
    waiters[1].client.close();
    call('RPUSH list a b');
    expect(waiters.map(({ read }) => read())).toEqual(['list a', '', 'list b', '']);
  });

  test('see only the end of a transaction, and do not block inside one', () => {
    const { connect } = setUp();
    const waiter = connect('BLPOP list 0');
    expect(connect('MULTI', 'RPUSH list a', 'DEL list', 'BLPOP list 0').call('EXEC')).toBe('1 1 *-1');
    expect(waiter.read()).toBe('');
  });

  test('wake when SWAPDB brings their key, or by CLIENT UNBLOCK', () => {
    const { connect, call } = setUp('SELECT 1', 'RPUSH list a');
    const [first, second] = [connect('BLPOP list 0'), connect('BLPOP list 0')];
    call('SWAPDB 0 1');
    call(`CLIENT UNBLOCK ${second.client.id} ERROR`);
    expect([first.read(), second.read()]).toEqual([
      'list a',
      '-UNBLOCKED client unblocked via CLIENT UNBLOCK',
    ]);
  });
});

test('a queue holds arguments of any size and count, in about the bytes that they take', () => {
  const { client, call } = setUp('MULTI');
  const sizes = [0, 1, 2000, 2048, 5000, 3_000_000, 7];
  for (const size of sizes) call(['RPUSH', 'list', 'x'.repeat(size)]);
  call(['SADD', 'set', ...Array.from({ length: 100 }, (_, i) => `m${i}`)]);
  for (let i = 0; i < 50_000; i++) call('INCR n');
  const onTheWire =
    sizes.reduce((sum, size) => sum + size) + 50_000 * '*2\r\n$4\r\nINCR\r\n$1\r\nn\r\n'.length;
  expect(client.transaction.bytes).toBeGreaterThan(onTheWire);
  expect(client.transaction.bytes).toBeLessThan(onTheWire * 1.5);
  call('EXEC');
  expect(sizes.map((_, i) => call(`LINDEX list ${i}`).length)).toEqual(sizes);
  expect([call('SCARD set'), call('GET n')]).toEqual(['100', '50000']);
});

test('queues that are open at once keep their own commands', () => {
  const { connect } = setUp('MULTI', 'PING', 'EXEC');
  const clients = ['a', 'b', 'c'].map((name) => connect('MULTI', `ECHO ${name}`));
  expect(clients.map(({ call }) => call('EXEC'))).toEqual(['a', 'b', 'c']);
});
