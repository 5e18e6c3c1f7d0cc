import { describe, expect, test } from 'vitest';
import { setUp } from './recording-engine';

describe('blocking', () => {
  test.each([
    ['BLPOP other list 0', 'list a', 'LPOP list'],
    ['BRPOP list list 0', 'list b', 'RPOP list'],
    ['BLMPOP 0 2 other list RIGHT COUNT 9', 'list b a', 'RPOP list 2'],
    ['BLMOVE list done left right 0', 'a', 'LMOVE list done left right'],
    ['BRPOPLPUSH list done 0', 'b', 'RPOPLPUSH list done'],
  ])('%s waits, and reaches the feed as a command that does not', (command, reply, fed) => {
    const { connect, call, feed } = setUp();
    const waiter = connect();
    expect(waiter.call(command)).toBe('');
    expect(call('RPUSH list a b')).toBe('2');
    expect(waiter.read()).toBe(reply);
    expect(feed).toEqual(['RPUSH list a b', fed]);
  });

  test('waiters are served in order, and a move feeds the next one', () => {
    const { connect, call } = setUp();
    const waiters = ['BLPOP second 0', 'BRPOPLPUSH first second 0', 'BLPOP first 0'].map((command) => {
      const waiter = connect();
      waiter.call(command);
      return waiter;
    });
    call('LPUSH first a');
    expect(waiters.map(({ read }) => read())).toEqual(['second a', 'a', '']);
    expect(call('DBSIZE')).toBe('0');
  });

  test('a wait ends with a null at its timeout', () => {
    const { clock, connect, feed } = setUp();
    const waiter = connect();
    waiter.call('BLMOVE list done LEFT LEFT 60');
    clock.advance(30_000);
    expect(waiter.read()).toBe('');
    clock.advance(30_001);
    expect([waiter.read(), feed]).toEqual(['*-1', []]);
  });

  test('a move to a key of another type fails and keeps the element', () => {
    const { connect, call } = setUp();
    const waiter = connect();
    waiter.call('BRPOPLPUSH list text 0');
    call('SET text x');
    call('LPUSH list a');
    expect(waiter.read()).toMatch(/^-WRONGTYPE/);
    expect(call('LRANGE list 0 -1')).toBe('a');
  });
});

test.each([
  ['LPUSHX list 2', ['lpush list']],
  ['LINSERT list BEFORE 1 2', ['linsert list']],
  ['LINSERT list BEFORE 7 2', []],
  ['LSET list 0 2', ['lset list']],
  ['LPOP list 0', []],
  ['RPOP list 5', ['rpop list', 'del list']],
  ['LREM list 0 1', ['lrem list', 'del list']],
  ['LTRIM list 0 -1', ['ltrim list']],
  ['LTRIM list 1 0', ['ltrim list', 'del list']],
  ['RPOPLPUSH list list', ['lpush list', 'rpop list']],
  ['RPOPLPUSH list done', ['new done', 'lpush done', 'rpop list', 'del list']],
  ['SORT list STORE done', ['new done', 'sortstore done']],
  ['SORT nothing STORE list', ['keymiss nothing', 'del list']],
])('%s has the events %j', (command, expected) => {
  const { call, events } = setUp();
  call('RPUSH list 1');
  events.length = 0;
  call(command);
  expect(events).toEqual(expected);
});

describe('SORT', () => {
  test('a result that depends on the order of a set reaches the feed as it is', () => {
    const { call, feed } = setUp();
    call('SADD set c a b');
    call('SORT set BY nosort STORE done');
    call('SORT set BY absent_* ALPHA STORE done');
    expect(feed.slice(1)).toEqual(['SORT set BY nosort STORE done', 'MULTI DEL done RPUSH done c a b EXEC']);
  });

  test('a field past its deadline is missing', () => {
    const { core, clock, call } = setUp();
    core.expiry.isEnabled = false;
    for (const line of ['RPUSH ids 1 1', 'HSET user:1 name ann', 'HEXPIRE user:1 60 FIELDS 1 name'])
      call(line);
    expect(call('SORT ids GET user:*->name')).toBe('ann ann');
    clock.advance(61_000);
    expect([call('SORT ids GET user:*->name'), call('EXISTS user:1')]).toEqual(['$-1 $-1', '0']);
  });

  test('patterns need the right to read every key', () => {
    const { call } = setUp();
    for (const line of ['RPUSH ids 1', 'ACL SETUSER ann on nopass +@all ~ids', 'AUTH ann any']) call(line);
    expect(call('SORT ids BY nosort')).toBe('1');
    expect(call('SORT ids BY secret:*')).toMatch(/^-ERR BY option of SORT denied/);
    expect(call('SORT_RO ids GET secret:*')).toMatch(/^-ERR GET option of SORT denied/);
  });

  test('its keys are the source and the last STORE', () => {
    expect(setUp().call('COMMAND GETKEYS SORT a STORE b GET store LIMIT 0 1 STORE c ALPHA')).toBe('a c');
  });
});
