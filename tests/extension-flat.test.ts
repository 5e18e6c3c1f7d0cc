import { Slice } from '@russet/bytes';
import { createEngine, ReplyError } from '@russet/keyspace';
import { expect, test } from 'vitest';

const MAX_FLAT = 8;

/** Text that is flat while it is short. */
function noteType(name) {
  return {
    name,
    version: 0,
    save: ({ text }, output) => output.string(text),
    load: (input) => ({ text: String(input.string()) }),
    memory: () => 1000,
    describe: ({ text }) => ({ text }),
    flat: {
      bytes: ({ text }) => (text.length <= MAX_FLAT ? Slice.from(text) : undefined),
      open: (bytes) => ({ text: String(bytes) }),
    },
  };
}

function notes(name, type) {
  const command = (suffix, flags, run) => ({
    name: `${name}.${suffix}`,
    arity: -2,
    flags,
    keys: [{ first: 1 }],
    summary: '',
    run,
  });
  return {
    name,
    types: [type],
    commands: [
      command('get', 'readonly', (call, [, key]) => call.reply.text(call.read(key, type).text)),
      command('set', 'write', (call, [, key, ...parts]) => {
        (call.write(key, type) ?? call.store(key, type, { text: '' })).text = '';
        for (const part of parts) call.write(key, type).text += part;
        call.reply.text(call.read(key, type).text);
      }),
      command('touch', 'write', (call, [, key, text]) => {
        if (text) call.write(key, type).text = String(text);
        call.write(key, type);
        call.unchanged(key, 'touched');
        call.reply.ok();
      }),
      command('refuse', 'write', (call, [, key]) => {
        call.write(key, type);
        call.notify(key, 'refused');
        throw new ReplyError('ERR no');
      }),
    ],
  };
}

const A = notes('a', noteType('note-of-a'));
const B = notes('b', noteType('note-of-b'));
const start = (options = {}) => createEngine({ extensions: [A, B], ...options });
const isFlat = (db, key) => db.call('MEMORY', 'USAGE', key) < 100;

test('a value is flat for as long as its type offers bytes, and keeps its deadline', () => {
  const db = start();
  expect(db.call('A.SET', 'k', 'ab', 'cd')).toBe('abcd');
  db.call('EXPIRE', 'k', 1000);
  for (const text of ['longer than flat', 'short', '', 'x'.repeat(MAX_FLAT)]) {
    db.call('A.SET', 'k', text);
    expect([db.call('A.GET', 'k'), isFlat(db, 'k'), db.call('TTL', 'k') > 0]).toEqual([
      text,
      text.length <= MAX_FLAT,
      true,
    ]);
    db.core.check();
  }
});

test('flat values keep their types through copies, moves and files', () => {
  const db = start();
  db.call('B.SET', 'b', 'bee');
  db.call('A.SET', 'a', 'ay');
  db.call('COPY', 'a', 'copied');
  db.call('RENAME', 'b', 'renamed');
  db.call('RESTORE', 'restored', 0, db.callBytes('DUMP', 'renamed'));
  for (const engine of [db, start({ extensions: [B, A], rdb: db.snapshot() })]) {
    const keys = ['a', 'copied', 'renamed', 'restored'];
    expect(keys.map((key) => engine.call('TYPE', key).at(-1) + engine.describe(key).layout.text)).toEqual([
      'aay',
      'aay',
      'bbee',
      'bbee',
    ]);
    expect(keys.every((key) => isFlat(engine, key))).toBe(true);
    expect(() => engine.call('B.GET', 'a')).toThrow('WRONGTYPE');
    engine.core.check();
  }
});

test('a write that only touches a key breaks a WATCH, and counts as no change', () => {
  const db = start();
  db.call('A.SET', 'k', 'v');
  const { changes } = db.core;
  db.call('WATCH', 'k');
  db.call('A.TOUCH', 'k');
  db.call('MULTI');
  expect([db.call('EXEC'), db.core.changes]).toEqual([null, changes]);
});

test('`unchanged` takes back one write, and leaves an earlier one', () => {
  const db = start();
  db.call('A.SET', 'k', 'v');
  const { changes } = db.core;
  db.call('A.TOUCH', 'k', 'new');
  expect([db.call('A.GET', 'k'), db.core.changes]).toEqual(['new', changes + 1]);
});

test('a refused command sends the events that it asked for, and leaves its value flat', async () => {
  const db = start({ config: { 'notify-keyspace-events': 'Kd' } });
  db.call('A.SET', 'k', 'v');
  const event = new Promise((resolve) => db.subscribe('__keyspace@0__:k', resolve));
  expect(() => db.call('A.REFUSE', 'k')).toThrow('ERR no');
  expect([await event, isFlat(db, 'k')]).toEqual(['refused', true]);
});

test('a flat type cannot follow its keys', () => {
  const type = { ...noteType('note-of-c'), placed() {} };
  expect(() => start({ extensions: [notes('c', type)] })).toThrow('cannot both be flat');
});
