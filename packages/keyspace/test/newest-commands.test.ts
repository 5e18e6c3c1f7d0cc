// The commands of Redis 8.10. The reference is 8.8, so these follow its manual.
import { Random } from '@russet/bytes/internals';
import { describe, expect, test } from 'vitest';
import { setUp, times } from './recording-engine';

describe('LMOVEM', () => {
  test.for([
    ['LEFT RIGHT', '1', 'x 1'],
    ['LEFT LEFT COUNT 2 OBO', '2 1', '2 1 x'],
    ['LEFT LEFT COUNT 2 BULK', '1 2', '1 2 x'],
    ['LEFT RIGHT EXACTLY 2 OBO', '1 2', 'x 1 2'],
    ['RIGHT LEFT COUNT 2 OBO', '2 3', '2 3 x'],
    ['RIGHT RIGHT COUNT 9 OBO', '3 2 1', 'x 3 2 1'],
    ['RIGHT RIGHT EXACTLY 3 BULK', '1 2 3', 'x 1 2 3'],
    ['LEFT LEFT EXACTLY 4 BULK', '*-1', 'x'],
    ['LEFT LEFT COUNT 0 BULK', '-ERR count should be greater than 0', 'x'],
    ['LEFT LEFT COUNT 1', '-ERR syntax error', 'x'],
    ['LEFT LEFT COUNT 1 ALL', '-ERR syntax error', 'x'],
  ])('%s', ([options, reply, destination]) => {
    const { call } = setUp('RPUSH a 1 2 3', 'RPUSH b x');
    expect([call(`LMOVEM a b ${options}`), call('LRANGE b 0 -1')]).toEqual([reply, destination]);
  });

  test('tells of the push and then the pop, and moves nothing to another type', () => {
    const { call, feed, events } = setUp('RPUSH a 1 2', 'SET s x');
    expect(call('LMOVEM a s LEFT LEFT')).toMatch(/^-WRONGTYPE/);
    expect(call('LMOVEM a b LEFT LEFT COUNT 2 BULK')).toBe('1 2');
    expect(events).toEqual(['new b', 'lpush b', 'lpop a', 'del a']);
    expect(feed).toEqual(['MULTI LPOP a 2 LPUSH b 2 1 EXEC']);
  });

  test('equals single moves, and so does its feed, deadlines included', () => {
    const random = new Random(1);
    const lists = [
      'CONFIG SET list-max-listpack-size 4',
      `RPUSH a ${times(12, '#').join(' ')}`,
      'EXPIRE a 99',
    ];
    const [many, single, follower] = [setUp(...lists), setUp(...lists), setUp(...lists)];
    const pick = (...choices) => choices[random.below(choices.length)];
    const contents = ({ call }) => ['a', 'b'].map((key) => call(`LRANGE ${key} 0 -1`));
    for (let step = 0; step < 400; step++) {
      const [source, target, from, to] = [
        pick('a', 'b'),
        pick('a', 'b'),
        pick('LEFT', 'RIGHT'),
        pick('LEFT', 'RIGHT'),
      ];
      const [count, order] = [1 + random.below(13), pick('OBO', 'BULK')];
      many.call(`EXPIRE ${source} 99`);
      many.call(`LMOVEM ${source} ${target} ${from} ${to} COUNT ${count} ${order}`);
      for (const line of times(count, `LMOVE ${source} t ${from} RIGHT`)) single.call(line);
      const end = order === 'BULK' && from === to ? 'RIGHT' : 'LEFT';
      for (const line of times(count, `LMOVE t ${target} ${end} ${to}`)) single.call(line);
      for (const line of many.feed.splice(0).flatMap((unit) => unit.split(/ (?=[A-Z])/))) follower.call(line);
      expect([contents(single), contents(follower)]).toEqual([contents(many), contents(many)]);
      expect(follower.call(`TTL ${source}`)).toBe(many.call(`TTL ${source}`));
    }
    many.core.check();
  });

  test('BLMOVEM waits for as many as it must have, and lets others by', () => {
    const { call, send, clock } = setUp('RPUSH a 1');
    const three = send('BLMOVEM a b LEFT RIGHT 0 EXACTLY 3 BULK');
    const nine = send('BLMOVEM a b LEFT RIGHT 1 EXACTLY 9 BULK');
    call('RPUSH a 2');
    expect([three(), call('BLMOVEM a c LEFT RIGHT 0 COUNT 5 OBO')]).toEqual(['', '1 2']);
    const any = send('BLMOVEM a c LEFT RIGHT 0');
    call('RPUSH a 3');
    call('RPUSH a 4 5 6 7');
    clock.advance(1001);
    expect([any(), three(), nine(), call('LRANGE a 0 -1')]).toEqual(['3', '4 5 6', '*-1', '7']);
  });
});

test('SUNIONCARD and SDIFFCARD count what SUNIONSTORE and SDIFFSTORE store', () => {
  const { call, core } = setUp(
    `SADD ints ${times(40, '#').join(' ')}`,
    'SADD few 1 2 m1 other',
    `SADD large 3 ${times(3000, 'm#').join(' ')}`,
    'SET text x',
  );
  const keys = ['ints', 'few', 'large', 'missing'];
  for (const names of keys.flatMap((a) => keys.flatMap((b) => [`${a} ${b} missing`, `${a} ${b} few`]))) {
    for (const operation of ['SUNION', 'SDIFF']) {
      const size = Number(call(`${operation}STORE result ${names}`));
      for (const limit of [0, 2, 41, 3002])
        expect(call(`${operation}CARD 3 ${names} LIMIT ${limit}`)).toBe(`${Math.min(size, limit || size)}`);
    }
  }
  call(`PFADD sketch 3 1 2 other ${times(3000, 'm#').join(' ')}`);
  expect(call('SUNIONCARD 2 large few APPROX')).toBe(call('PFCOUNT sketch'));
  expect(call('SUNIONCARD 2 ints few LIMIT 41 approx')).toBe('41');
  expect(call('SDIFFCARD 1 few APPROX')).toBe('-ERR syntax error');
  expect(call('SDIFFCARD 2 missing text')).toMatch(/^-WRONGTYPE/);
  core.check();
});

describe('HIMPORT', () => {
  test('replaces a hash, with its fields by length and then by bytes', () => {
    const { call, feed, events } = setUp(
      'HSETEX h EX 9 FIELDS 1 old 1',
      'EXPIRE h 9',
      'HIMPORT PREPARE u aa b B',
    );
    expect([call('HIMPORT SET h u 1 2 3'), call('HGETALL h'), call('TTL h')]).toEqual([
      'OK',
      'B 3 b 2 aa 1',
      '-1',
    ]);
    expect([feed, events.at(-1)]).toEqual([['MULTI DEL h HSET h B 3 b 2 aa 1 EXEC'], 'hset h']);
  });

  test.for([
    ['SET h v 1', 'no such fieldset'],
    ['SET h u 1 2', 'value count does not match fieldset field count'],
    ['SET text v 1', 'WRONGTYPE'],
    ['PREPARE u a b a', 'duplicate field name in fieldset'],
  ])('%s is refused', ([line, error]) => {
    const { call } = setUp('HIMPORT PREPARE u a', 'SET text x');
    expect(call(`HIMPORT ${line}`)).toContain(error);
    expect([call('EXISTS h'), call('HIMPORT SET h u 1')]).toEqual(['0', 'OK']);
  });

  test('a fieldset belongs to one connection or script, and its memory goes with that', () => {
    const { core, call, connect } = setUp();
    const { usedBytes } = core.context.heap;
    const other = connect(
      'HIMPORT PREPARE u a',
      'HIMPORT PREPARE u b',
      'HIMPORT PREPARE v a',
      'HIMPORT PREPARE w a',
    );
    expect(core.context.heap.usedBytes).toBeGreaterThan(usedBytes);
    expect([
      call('HIMPORT DISCARD u'),
      other.call('HIMPORT DISCARD u'),
      other.call('HIMPORT DISCARDALL'),
    ]).toEqual(['0', '1', '2']);
    call('HIMPORT PREPARE u a');
    call('RESET');
    expect(call('HIMPORT DISCARDALL')).toBe('0');
    const script =
      "local n = redis.call('HIMPORT','DISCARDALL') redis.call('HIMPORT','PREPARE','u','a') return n";
    expect([call(['EVAL', script, '0']), call(['EVAL', script, '0'])]).toEqual(['0', '0']);
    connect('HIMPORT PREPARE u a').client.close();
    call('SCRIPT FLUSH');
    expect(core.context.heap.usedBytes).toBe(usedBytes);
  });
});

describe.for([
  ['XREAD', '0 0'],
  ['XREADGROUP GROUP g c', '> >'],
  ['XREADGROUP GROUP g c', '0 0'],
  ['XREADGROUP GROUP g c CLAIM 0', '> >'],
])('%s from %s', ([command, ids]) => {
  test.for([
    ['MAXCOUNT 2', 'x1 x2'],
    ['COUNT 2 MAXCOUNT 3', 'x1 x2 y1'],
    ['MAXSIZE 1', 'x1'],
    ['MAXSIZE 150 MAXCOUNT 5', 'x1 x2'],
    ['MAXSIZE 9999 MAXCOUNT 4', 'x1 x2 x3 y1'],
  ])('with %s', ([budget, expected]) => {
    const fill = (key) => [1, 2, 3].map((i) => `XADD ${key} ${i} ${'f'.repeat(60)} ${key}${i}`);
    const { call } = setUp(...fill('x'), ...fill('y'), 'XGROUP CREATE x g 0', 'XGROUP CREATE y g 0');
    const takesNew = command === 'XREADGROUP GROUP g c' && ids === '> >';
    if (!takesNew) call('XREADGROUP GROUP g c STREAMS x y > >');
    const served = call(`${command} ${budget} STREAMS x y ${ids}`).match(/[xy]\d/g);
    expect(served.join(' ')).toBe(expected);
    expect(call('XREADGROUP GROUP g c STREAMS x y 0 0').match(/[xy]\d/g)).toHaveLength(
      takesNew ? served.length : 6,
    );
  });
});

test.for([
  ['MAXCOUNT 0', 'MAXCOUNT must be a positive integer'],
  ['MAXSIZE -5', 'MAXSIZE must be a positive integer'],
  ['MAXCOUNT 1 COUNT 2', 'MAXCOUNT must be greater than or equal to COUNT'],
])('XREAD %s is refused', ([options, error]) => {
  expect(setUp().call(`XREAD ${options} STREAMS x 0`)).toBe(`-ERR ${error}`);
});
