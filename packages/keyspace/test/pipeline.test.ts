import { expect, test, vi } from 'vitest';
import { pipeline, setUp, times } from './recording-engine';

test('repeats of a command are answered, counted and fed one by one', () => {
  const { core, call, feed } = setUp('SET k2 text');
  expect(pipeline(core, times(4, 'INCR k#'))).toEqual([
    ':1',
    ':1',
    '-ERR value is not an integer or out of range',
    ':1',
  ]);
  expect(feed).toEqual(['INCR k0', 'INCR k1', 'INCR k3']);
  expect(call('INFO commandstats')).toMatch(/cmdstat_incr:calls=4,.*failed_calls=1/);
});

test('a blocked client is served between two repeats', () => {
  const { core, send, feed } = setUp();
  const popped = send('BLPOP b 0');
  expect(pipeline(core, ['RPUSH a 1', 'RPUSH b 2', 'RPUSH b 3', 'RPUSH b 4'])).toEqual([
    ':1',
    ':1',
    ':1',
    ':2',
  ]);
  expect(popped()).toBe('b 2');
  expect(feed).toEqual(['RPUSH a 1', 'RPUSH b 2', 'LPOP b', 'RPUSH b 3', 'RPUSH b 4']);
});

test.each([
  ['a wrong count', [], 'GET a b', /^-ERR wrong number/],
  ['no password', ['CONFIG SET requirepass secret'], 'GET a', /^-NOAUTH/],
  ['an ACL rule', ['ACL SETUSER default -get'], 'GET a', /^-NOPERM/],
])('%s refuses every repeat', (_, script, line, refusal) => {
  const { core } = setUp(...script);
  expect(pipeline(core, times(5, line))).toEqual(times(5, '').map(() => expect.stringMatching(refusal)));
});

test('repeats are queued inside MULTI, and refused while subscribed', () => {
  const { core } = setUp();
  expect(pipeline(core, ['MULTI', ...times(3, 'INCR n'), 'DISCARD', 'GET n']).join(' ')).toBe(
    '+OK +QUEUED +QUEUED +QUEUED +OK $-1',
  );
  expect(
    pipeline(core, ['SUBSCRIBE c', ...times(3, 'INCR n')]).filter((line) => line.startsWith("-ERR Can't")),
  ).toHaveLength(3);
});

test('a slow log that wants every command gets every repeat', () => {
  const { core, call } = setUp('CONFIG SET slowlog-log-slower-than 0');
  call('SLOWLOG RESET');
  pipeline(core, times(40, 'SET k# v'));
  expect(call('SLOWLOG LEN')).toBe('41');
});

test('looking ahead in large tables changes no reply', () => {
  const { core } = setUp();
  for (const line of [
    'SET key:# value',
    'HSET hash field:# value',
    'SADD set member:#',
    'ZADD zset # member:#',
  ]) {
    expect(new Set(pipeline(core, times(30_000, line))).size, line).toBe(1);
  }
  expect(pipeline(core, times(30_001, 'SISMEMBER set member:#')).join('')).toBe(`${':1'.repeat(30_000)}:0`);
  core.check();
});

test('a key that arrives expired wakes nobody, and is left for its next use', () => {
  const { send, call, clock, core, feed } = setUp('RPUSH k v', 'PEXPIRE k 10', 'MOVE k 1');
  core.expiry.isEnabled = false;
  clock.advance(11);
  const popped = send('BLPOP k 0');
  call('SWAPDB 0 1');
  expect(popped()).toBe('');
  expect(feed).toEqual(['SWAPDB 0 1']);
});

test('a push looks up its key no more often for having many waiters', () => {
  const lookUpsWith = (count) => {
    const { core, send, call } = setUp();
    const waiters = times(count, 'BLPOP jobs 0').map(send);
    const find = vi.spyOn(core.databases[0].table.dict, 'find');
    call('RPUSH jobs a b');
    expect(waiters.slice(0, 3).map((reply) => reply())).toEqual(['jobs a', 'jobs b', '']);
    return find.mock.calls.length;
  };
  expect(lookUpsWith(2000)).toBe(lookUpsWith(3));
});

test('keys that end alike are told apart, and one waiter leaving hides no other', () => {
  const { send, call } = setUp();
  const [first, second] = ['a', 'b'].map((name) => send(`BLPOP ${name}:the:same:ending 0`));
  call('RPUSH c:the:same:ending 0');
  call('RPUSH a:the:same:ending 1');
  expect([first(), second()]).toEqual(['a:the:same:ending 1', '']);
  call('RPUSH b:the:same:ending 2');
  expect(second()).toBe('b:the:same:ending 2');
});
