import { Slice } from '@russet/bytes';
import { Random } from '@russet/bytes/internals';
import { readDump } from '@russet/rdb';
import { describe, expect, it, onTestFinished } from 'vitest';
import { Connection, pageEngine } from '../src/explore/page/connection';
import { Workbench } from '../src/explore/page/workbench';

const each = (count, call) => `EVAL "for i = 0, ${count - 1} do redis.call(${call}) end" 1 k`;

/** `run` performs lines one at a time, and gives what is drawn after the last. */
function setUp(options = {}) {
  const engine = pageEngine({ seed: 1, ...options });
  engine.clock.freeze(1e12);
  const bench = new Workbench(new Connection(engine));
  onTestFinished(() => bench.close());
  const drawn = () => bench.scene()?.anatomy;
  const run = (...lines) => {
    for (const line of lines) bench.perform([line]);
    return drawn();
  };
  const jump = (text) => {
    bench.jumpTo(text);
    return drawn();
  };
  return { engine, bench, run, jump, drawn };
}

const fieldsOf = ({ structure }) =>
  (structure.nodes ?? [structure]).flatMap(({ block }) => block?.fields ?? []);
const entriesOf = ({ structure }) =>
  structure.tables.flatMap(({ buckets }) => buckets.flatMap(({ entries }) => entries));

/** The elements on the page that are ringed, whatever the encoding. */
function ringed(anatomy) {
  const { kind, nodes } = anatomy.structure;
  if (kind === 'table') return entriesOf(anatomy).flatMap(({ name, isChanged }) => (isChanged ? name : []));
  if (kind === 'skiplist') return nodes.flatMap(({ member, isChanged }) => (isChanged ? member : []));
  const rows = fieldsOf(anatomy).filter(({ at }) => at !== undefined);
  const changed = new Set(rows.filter(({ spans }) => spans.some((span) => span.changed)).map(({ at }) => at));
  return [...changed].map((at) => rows.find((row) => row.at === at && /name|value/.test(row.role)).value);
}

describe('the key that is drawn', () => {
  it.for([
    ['a transaction', ['MULTI', 'HSET acct bal 10', 'EXEC'], 'acct'],
    ['a transaction that is still open', ['SET a 1', 'SET b 1', 'MULTI', 'SET a 2'], 'b'],
    [
      'a script, not its count of keys',
      ['SET 1 x', `EVAL "redis.call('RPUSH', KEYS[1], 1)" 1 mylist`],
      'mylist',
    ],
    ['a script that declares none', [`EVAL "redis.call('SADD', 'made' .. 'up', 1)" 0`], 'madeup'],
    ['a value that names a key', ['SET b 1', 'SET a b'], 'a'],
    ['a word that names a key', ['SET hello 1', 'SET a 1', 'ECHO hello'], 'a'],
    ['a read', ['SET a 1', 'SET b 1', 'OBJECT ENCODING a'], 'a'],
    ['a read of nothing', ['SET a 1', 'GET none'], 'a'],
    ['the wrong type', ['SET a 1', 'SET b 1', 'LPUSH a x'], 'a'],
    ['RENAME', ['SET a 1', 'RENAME a b'], 'b'],
    ['a store', ['SADD a 1', 'SORT a STORE b'], 'b'],
    ['MOVE', ['SET a 1', 'MOVE a 3'], 'a'],
    ['SELECT', ['SET a 1', 'SELECT 1'], undefined],
    ['SWAPDB', ['SET a 1', 'SWAPDB 0 1'], undefined],
    ['FLUSHALL', ['SET a 1', 'FLUSHALL'], undefined],
  ])('follows %s', ([, lines, key]) => {
    expect(setUp().run(...lines)?.key).toBe(key);
  });

  it('goes when it expires, and loses its rings when a field does', () => {
    const { engine, run, drawn } = setUp();
    run('SET t 1', 'EXPIRE t 1');
    engine.clock.advance(1001);
    expect(drawn()).toBeUndefined();
    expect(ringed(run('HSET h a 1 b 2', 'HEXPIRE h 1 FIELDS 1 a', 'HSET h b 3'))).toEqual(['b']);
    engine.clock.advance(1001);
    expect([drawn().facts.fields, ringed(drawn())]).toEqual([1, []]);
  });
});

describe('a change', () => {
  it('is seen between values that a dict would hash alike', () => {
    expect(ringed(setUp().run(each(700, "'HSET', 'k', i, 21111"), 'HSET k 7 111111'))).toEqual(['7']);
  });

  const KINDS = {
    'listpack hash': [100, (name) => `HSET k ${name} 1`, (name) => `HDEL k ${name}`],
    'listpack set': [80, (name) => `SADD k ${name}`, (name) => `SREM k ${name}`],
    'listpack zset': [80, (name, n) => `ZADD k ${n} ${name}`, (name) => `ZREM k ${name}`],
    'listpack list': [
      100,
      (name, n, old) => `LINSERT k ${n % 2 ? 'BEFORE' : 'AFTER'} ${old} ${name}`,
      (name) => `LREM k 0 ${name}`,
    ],
    hashtable: [700, (name) => `HSET k ${name} 1`, (name) => `HDEL k ${name}`],
    'set table': [200, (name) => `SADD k ${name}`, (name) => `SREM k ${name}`],
    skiplist: [200, (name, n) => `ZADD k ${n} ${name}`, (name) => `ZREM k ${name}`],
    quicklist: [
      3000,
      (name, n, old) => [`LPUSH k ${name}`, `RPUSH k ${name}`, `LINSERT k AFTER ${old} ${name}`][n % 3],
      (name) => `LREM k 0 ${name}`,
    ],
  };

  it.for(Object.entries(KINDS))(
    'to a %s is turned to, and rings only the new element',
    ([kind, [size, add, remove]]) => {
      const { engine, run } = setUp({ config: { 'list-compress-depth': 1, 'list-max-listpack-size': -1 } });
      const random = new Random(7);
      const names = Array.from({ length: size }, (_, i) => `e${i}`);
      for (const name of names) {
        if (kind.endsWith('list') && kind !== 'skiplist') engine.call('RPUSH', 'k', name);
        else engine.call(...add(name, random.below(999)).split(' '));
      }
      for (let round = 0; round < 25; round++) {
        const name = `new${round}`;
        expect(ringed(run(add(name, random.below(999), names[random.below(names.length)])))).toEqual([name]);
        expect(ringed(run(remove(names.splice(random.below(names.length), 1)[0])))).toEqual([]);
      }
    },
  );

  it('is found through a conversion', () => {
    const { bench, run } = setUp();
    expect(ringed(run(each(512, "'HSET', 'k', i, i"), 'HSET k last 1'))).toEqual(['last']);
    expect(bench.scene().isConverted).toBe(true);
    expect(ringed(run('DEL k', each(512, "'SADD', 'k', i"), 'SADD k 9999'))).toEqual(['9999']);
    expect(ringed(run('DEL k', each(128, "'ZADD', 'k', i, i"), 'ZADD k 70.5 last'))).toEqual(['last']);
  });

  it('is at the end that was pushed, among equal elements and in a capped list', () => {
    const { run } = setUp();
    const positions = (anatomy) =>
      fieldsOf(anatomy).flatMap(({ at, spans }) => (spans[0].changed ? (at ?? []) : []));
    expect(positions(run(each(9000, "'RPUSH', 'k', 'x'"), 'LPUSH k x'))).toEqual([0]);
    expect(positions(run('RPUSH k x'))).toEqual([9001]);
    run('DEL k', each(900, "'RPUSH', 'k', i % 7"));
    expect(positions(run('MULTI', 'LPUSH k 3', 'LTRIM k 0 899', 'EXEC'))).toEqual([0]);
  });

  it('tells equal nodes of a list apart', () => {
    const { run } = setUp({ config: { 'list-compress-depth': 1, 'list-max-listpack-size': 1 } });
    const ringedNodes = (line) =>
      run(line).structure.nodes.flatMap(({ index, isChanged }) => (isChanged ? index : []));
    const element = 'x'.repeat(99);
    run(each(4, `'RPUSH', 'k', '${element}'`));
    expect(ringedNodes('LLEN k')).toEqual([]);
    // The old end is compressed as it stops being one.
    expect(ringedNodes(`RPUSH k ${element}`)).toEqual([3, 4]);
    expect(ringedNodes(`LPUSH k ${element}`)).toEqual([0, 1]);
  });

  it('in a stream is the entry, and never a node that only moved up', () => {
    const { run } = setUp();
    expect(ringed(run(each(350, "'XADD', 'k', i + 1, 'n', i"), 'XADD k 999 n last'))).toEqual(['last']);
    expect(ringed(run('XDEL k 170'))).toEqual(['169']);
    const trimmed = run('XTRIM k MAXLEN ~ 200');
    expect([
      trimmed.page.from,
      ringed(trimmed),
      trimmed.structure.nodes.some((node) => node.isChanged),
    ]).toEqual([0, [], false]);
  });

  it('in a group is its consumer and pending entry', () => {
    const { run, jump } = setUp();
    run(
      each(90, "'XADD', 'k', i + 1, 'n', i"),
      'XGROUP CREATE k g 0',
      'XREADGROUP GROUP g ann STREAMS k >',
      'XDEL k 70',
    );
    const [group] = run('XCLAIM k g ann 0 71').structure.groups;
    expect(group.pendingRows.filter((row) => row.isChanged)).toMatchObject([
      { id: '71-0', owner: 'ann', deliveries: '2' },
    ]);
    expect(group.pendingRows.filter((row) => row.isDeleted)).toMatchObject([{ id: '70-0' }]);
    expect(jump('ann').structure.groups[0].consumerRows).toMatchObject([{ name: 'ann', pending: 90 }]);
  });

  it('of a deadline shows in a hashtable', () => {
    const anatomy = setUp().run(each(600, "'HSET', 'k', i, i"), 'HEXPIRE k 60 FIELDS 1 77');
    expect(entriesOf(anatomy).filter((entry) => entry.isChanged)).toMatchObject([
      { name: '77', note: 'expires 2001-09-09T01:47:40.000Z' },
    ]);
  });

  it('of a bit shows bits, even in text, and one past the clip shows too', () => {
    const { run } = setUp();
    expect(run('SET s hello', 'SETBIT s 6 1').structure).toMatchObject({ isBinary: true, flipped: [6] });
    expect(run('SETBIT s 90000 1').structure.flipped).toEqual([90000]);
    expect(run('SET s hi').structure.isBinary).toBe(false);
    const long = 'x'.repeat(60);
    const value = fieldsOf(run(`HSET h f ${long}a`, `HSET h f ${long}b`)).find(
      ({ name }) => name === 'value',
    );
    expect(value.spans.map(({ changed }) => changed)).toEqual([undefined, [40], undefined]);
  });
});

describe('a search', () => {
  it('stays where it went while pages are turned', () => {
    const { bench, run, drawn } = setUp();
    const { lookup } = run(each(350, "'XADD', 'k', i + 1, 'n', i"), 'XRANGE k 250 +').structure;
    bench.turnTo(0);
    expect([drawn().page.from, drawn().structure.lookup, lookup.node]).toEqual([0, lookup, 2]);
    for (const line of ['XRANGE k - +', 'XRANGE k 99999999999999999999999 +'])
      expect(run(line).finding).toBeUndefined();
  });

  it('turns to the group that a command asks about', () => {
    const { run } = setUp();
    run('XADD k 1 n 1', each(50, "'XGROUP', 'CREATE', 'k', 'g' .. i + 10, 0"));
    for (const [line, part, from] of [
      ['XPENDING k g55', 'groups', 32],
      ['XINFO GROUPS k', 'groups', 0],
      ['XRANGE k 1 +', 'entries', 0],
      ['XINFO CONSUMERS k g55', 'groups', 32],
    ])
      expect(run(line), line).toMatchObject({ parts: { current: part }, page: { from } });
  });

  it('leads to a field, member, ID, byte or position, or says why not', () => {
    const { bench, run, jump } = setUp();
    run(each(5000, "'HSET', 'k', 'f' .. i, i"));
    expect(entriesOf(jump('f4321')).filter(({ visit }) => visit === 'found')).toMatchObject([
      { value: '4321' },
    ]);
    expect(jump('nobody').finding).toMatch(/Nothing is there|does not find it/);
    run('DEL k', each(500, "'ZADD', 'k', i, 'm' .. i"));
    expect([jump('m300').page.from, bench.scene().found]).toEqual([288, 300]);
    expect([jump('#-1').page.from, bench.scene().found]).toEqual([480, 499]);
    expect(jump('x').finding).toBe('There is no member x.');
    run('DEL k', each(500, "'RPUSH', 'k', i"));
    expect(jump('77').page.from).toBe(64);
    expect(jump('500').finding).toBe('A position is a number from 0 to 499, or from -1 back.');
    run('DEL k', each(500, "'XADD', 'k', i + 1, 'n', i"));
    expect(jump('330').structure.lookup).toMatchObject({ node: 3, found: true });
    expect(jump('soon').finding).toBe('Not a stream ID: soon');
    run('DEL k', 'SETRANGE k 9000 x');
    expect(fieldsOf(jump('5000')).map(({ offset }) => offset)).toContain(5000);
  });
});

it('cuts text only between characters, and keeps its spaces', () => {
  const text = `a  b é€😀${' '.repeat(20)}日本語 `.repeat(5);
  const { engine, run } = setUp();
  engine.call('SET', 'k', text);
  expect(
    fieldsOf(run('STRLEN k'))
      .map(({ value }) => value.replace(/^"|"$/g, ''))
      .join(''),
  ).toBe(text);
  expect(ringed(run('RPUSH l x', `RPUSH l "${'é '.repeat(20)}"`))).toEqual([`"${'é '.repeat(13)}"…`]);
});

it('draws the saved items of a type that has no drawing, in the engine or not', () => {
  const tally = {
    name: 'tally-one',
    version: 3,
    memory: () => 8,
    load: () => ({ count: 0 }),
    save({ count }, output) {
      output.string('a  b');
      output.signed(-count);
      output.float(0.5);
    },
  };
  const add = (call, [, key]) =>
    call.reply.integer(++(call.write(key, tally) ?? call.store(key, tally, { count: 0 })).count);
  const commands = [{ name: 'tally', arity: 2, flags: 'write', keys: [{ first: 1 }], summary: '', run: add }];
  const { engine, run } = setUp({ extensions: [{ name: 'tally', types: [tally], commands }] });
  const { type, structure } = run('TALLY t', 'TALLY t');
  expect(type).toBe('tally-one');
  expect(structure.items.map(({ value, isChanged }) => `${value} ${isChanged}`)).toEqual([
    'a  b false',
    '-2 true',
    '0.5 false',
  ]);

  const other = setUp();
  other.bench.lookAtStored(Slice.from('t'), readDump(engine.callBytes('DUMP', 't')).value);
  expect(other.drawn()).toMatchObject({ type: 'tally-one', facts: { items: 3, version: 3 } });
});
