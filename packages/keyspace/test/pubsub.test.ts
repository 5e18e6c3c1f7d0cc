import { describe, expect, test, vi } from 'vitest';
import { setUp } from './recording-engine';

describe('pub/sub', () => {
  test('channels, patterns and shard channels each get their own messages', () => {
    const { connect, call } = setUp();
    const subscriber = connect('SUBSCRIBE news', 'PSUBSCRIBE n*', 'SSUBSCRIBE news');
    expect([call('PUBLISH news a'), call('SPUBLISH news b'), call('PUBLISH other c')]).toEqual([
      '2',
      '1',
      '0',
    ]);
    expect(subscriber.read()).toBe('message news a pmessage n* news a smessage news b');
    expect(call('PUBSUB NUMSUB news other')).toBe('news 1 other 0');
    subscriber.client.close();
    expect([call('PUBSUB CHANNELS'), call('PUBSUB NUMPAT'), call('PUBSUB SHARDCHANNELS')]).toEqual([
      '',
      '0',
      '',
    ]);
  });

  test('a RESP2 subscriber can only manage its subscriptions', () => {
    const { call } = setUp('SUBSCRIBE news');
    expect(call('GET k')).toMatch(/^-ERR Can't execute 'get'/);
    expect([call('PING'), call('UNSUBSCRIBE'), call('GET k')]).toEqual(['pong', 'unsubscribe news 0', '$-1']);
  });

  test('a message to oneself never lands inside a reply', () => {
    const { call } = setUp('HELLO 3', 'SUBSCRIBE news', 'MULTI', 'PUBLISH news a', 'ECHO last');
    expect(call('EXEC')).toBe('1 last message news a');
  });

  test('keyspace notifications follow their setting', () => {
    const { connect, call, clock, core, events } = setUp();
    core.demands.set(events, {});
    const subscriber = connect(
      'CONFIG SET notify-keyspace-events KE$x',
      'SUBSCRIBE __keyspace@0__:k __keyevent@0__:expired',
    );
    call('RPUSH k a');
    call('SET k v PX 5');
    clock.advance(6);
    expect(
      subscriber
        .read()
        .split(/ ?message /)
        .slice(1),
    ).toEqual(['__keyspace@0__:k set', '__keyspace@0__:k expired', '__keyevent@0__:expired k']);
  });
});

test.each([
  ['RENAME a b', 'new b, rename_from a, rename_to b, overwritten b'],
  ['RENAME a list', 'new list, rename_from a, rename_to list, overwritten list, type_changed list'],
  ['COPY a b REPLACE', 'new b, copy_to b, overwritten b'],
  ['COPY list a REPLACE', 'new a, copy_to a, overwritten a, type_changed a'],
  ['COPY a c', 'new c, copy_to c'],
  ['OBJECT ENCODING none', ''],
  ['OBJECT IDLETIME none', ''],
  ['OBJECT ENCODING old', 'expired old'],
])('the events of %s', (command, expected) => {
  const { call, clock, core, events } = setUp('MSET a 1 b 2', 'RPUSH list x', 'SET old 1 PX 1');
  vi.spyOn(core.expiry, 'runToEnd').mockReturnValue();
  clock.advance(2);
  call(command);
  expect(events.join(', ')).toBe(expected);
});

test.each([
  [['MONITOR'], 'RESET', 'RESET'],
  [['MONITOR'], 'QUIT', 'OK'],
  [['MONITOR', 'MULTI'], 'RESET', 'RESET'],
  [['HELLO 3', 'SUBSCRIBE news', 'CLIENT TRACKING ON BCAST', 'SET a 1'], 'RESET', 'RESET'],
])('after %j nothing follows the reply to %s', (lines, last, reply) => {
  const { connect, call } = setUp();
  const other = connect('MONITOR');
  const leaving = connect(...lines);
  expect(leaving.call(last)).toBe(reply);
  expect(other.read()).toMatch(new RegExp(`"${last}"$`));
  if (last === 'QUIT') return;
  for (const line of ['PUBLISH news a', 'SET a 2']) call(line);
  expect(leaving.call('PING')).toBe('PONG');
});

describe('client tracking', () => {
  test.each([
    [['CLIENT TRACKING ON', 'MGET a b'], 'invalidate a invalidate b'],
    [['CLIENT TRACKING ON OPTIN', 'GET a', 'CLIENT CACHING YES', 'GET b'], 'invalidate b'],
    [['CLIENT TRACKING ON OPTOUT', 'CLIENT CACHING NO', 'GET a', 'GET b'], 'invalidate b'],
    [['CLIENT TRACKING ON BCAST PREFIX b'], 'invalidate b invalidate b'],
    [['CLIENT TRACKING ON', 'GET a', 'CLIENT TRACKING OFF'], ''],
    [['CLIENT TRACKING ON', ['EVAL', "return redis.call('get', 'a')", '0']], 'invalidate a'],
  ])('%j', (lines, pushes) => {
    const { connect, call } = setUp();
    const reader = connect('HELLO 3', ...lines);
    call('MSET a 1 b 1');
    call('MSET a 2 b 2');
    expect(reader.read()).toBe(pushes);
  });

  test('expiry, a flush and a full table invalidate too, and NOLOOP spares the writer', () => {
    const { clock, call, connect } = setUp('SET a 1 PX 5', 'CONFIG SET tracking-table-max-keys 2');
    const reader = connect('HELLO 3', 'CLIENT TRACKING ON NOLOOP', 'MGET a b');
    expect(reader.call('SET b 1')).toBe('OK');
    clock.advance(6);
    expect(reader.read()).toBe('invalidate a');
    expect(reader.call('EXISTS x y z')).toBe('0 invalidate x');
    call('FLUSHALL');
    expect(reader.read()).toBe('invalidate _');
  });

  test.each([
    [['FLUSHALL'], 'invalidate _ OK'],
    [['FLUSHDB SYNC'], 'invalidate _ OK'],
    [['FLUSHALL ASYNC'], 'OK invalidate _'],
    [['MULTI', 'SET a 1', 'FLUSHALL', 'EXEC'], 'OK OK invalidate a invalidate _'],
    [['MULTI', 'SET a 1', 'CLIENT TRACKING OFF', 'EXEC'], 'OK OK invalidate a'],
    [['MULTI', 'SET a 1', 'HELLO 2', 'PING', 'EXEC'], expect.stringMatching(/PONG$/)],
  ])("a client's own %j", (lines, expected) => {
    const { call } = setUp('HELLO 3', 'CLIENT TRACKING ON', 'GET a');
    expect(lines.map(call).at(-1)).toEqual(expected);
  });

  test('a RESP2 client is told through another connection', () => {
    const { connect, call } = setUp();
    const listener = connect('SUBSCRIBE __redis__:invalidate');
    connect(`CLIENT TRACKING ON REDIRECT ${listener.client.id}`, 'GET a');
    call('SET a 1');
    expect(listener.read()).toBe('message __redis__:invalidate a');
  });
});

test.each([
  ['WRITE', 'GET k', false],
  ['WRITE', 'SET k v', true],
  ['WRITE', 'PUBLISH news a', true],
  ['ALL', 'GET k', true],
])('CLIENT PAUSE %s and %s', (mode, command, isHeld) => {
  const { clock, client, call, feed } = setUp(`CLIENT PAUSE 100 ${mode}`);
  call(command);
  clock.advance(99);
  expect([client.isSuspended, feed]).toEqual([isHeld, []]);
  clock.advance(1);
  expect([client.isSuspended, client.postponed?.join(' ')]).toEqual([false, isHeld ? command : undefined]);
});
