import { chmodSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { serverCatalog } from '../src/features';
import { configure } from './configure';
import { folderWith } from './wire';

const fixture = (name) => readFileSync(new URL(`fixtures/${name}`, import.meta.url), 'utf8');

const SAVED_AS = {
  LF: (text) => text,
  'CRLF and a BOM': (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`,
  CR: (text) => text.replaceAll('\n', '\r'),
  'tabs and blank lines': (text) => text.replace(/^(\S+) (.*)$/gm, '\t$1\t $2 \n \n'),
  'upper case': (text) => text.replace(/^\S+|1gb|allkeys-lru|\bon\b|@read/gm, (word) => word.toUpperCase()),
  'no last line end': (text) => text.trimEnd(),
};

describe.each(Object.entries(SAVED_AS))('saved with %s', (_, save) => {
  test('redis.conf', () => {
    const text = `maxmemory 1gb\n# it's a comment\nmaxmemory-policy allkeys-lru\nactivedefrag yes\nsave 60 1\nsave '300' 10\nrequirepass "a \\"é"\n`;
    const { get, ignored } = configure(folderWith({ 'redis.conf': save(text) }));
    expect(['maxmemory', 'maxmemory-policy', 'save', 'requirepass'].map(get)).toEqual([
      '1073741824',
      'allkeys-lru',
      '60 1 300 10',
      'a "é',
    ]);
    expect(ignored).toEqual(['activedefrag']);
  });

  test("Redis 2.8's settings", () => {
    const { get } = configure(folderWith({ 'redis.conf': save(fixture('redis-2.8.conf')) }));
    const names =
      'save replica-priority replica-read-only hash-max-listpack-entries list-max-ziplist-entries';
    expect(names.split(' ').map(get)).toEqual(['900 1 60 10000', '7', 'no', '300', '400']);
  });

  test("Valkey 9's settings", () => {
    const { get, call } = configure(folderWith({ 'redis.conf': save(fixture('valkey-9.conf')) }));
    const names = 'masterauth masteruser slowlog-log-slower-than slowlog-max-len availability-zone';
    expect(names.split(' ').map(get)).toEqual(['from the primary', 'follower', '2500', '50', 'west']);
    expect(['GET a1', 'SET b 1', 'SET a1 1'].map((line) => call(`ACL DRYRUN ann ${line}`))).toEqual([
      'OK',
      'OK',
      expect.stringContaining('no permissions'),
    ]);
  });

  test("Redis Stack's modules", () => {
    const lines = [
      './modules/rejson.so',
      '"/opt/my redis/redisearch.so"',
      'redisbloom.Linux-x86_64.so',
      'ReJSON.so',
    ];
    const text = `redis-version 7.4\n${lines.map((path) => `loadmodule ${path}\n`).join('')}`;
    const { call, ignored } = configure(folderWith({ 'redis.conf': save(text) }));
    expect(call('MODULE LIST').map(([, name]) => name)).toEqual(['ReJSON', 'bf']);
    expect(ignored).toEqual(['loadmodule of search']);
  });

  test('an ACL file', () => {
    const users = save(`user ann on ~Cache:* +@read (+set ~b) >it's\n# a comment\nuser default off\n`);
    const { call } = configure(folderWith({ 'redis.conf': 'aclfile users.acl', 'users.acl': users }));
    expect([
      call("AUTH ann it's"),
      call('ACL DRYRUN ann GET Cache:1'),
      call('ACL DRYRUN ann SET b 1'),
    ]).toEqual(['OK', 'OK', 'OK']);
    expect(call('ACL DRYRUN ann GET cache:1')).toContain('no permissions');
    expect(() => call('AUTH default any')).toThrow('WRONGPASS');
  });
});

test('included files are read in place and in order, and flags come last', () => {
  const folder = folderWith({ 'a.inc': 'hz 20\ntimeout 1', 'b.inc': 'hz 30\nmaxclients 1' });
  writeFileSync(join(folder, 'redis.conf'), `hz 1\ndir "${folder}"\ninclude *.inc\ntimeout 2\nmaxclients 2`);
  expect(['hz', 'timeout', 'maxclients'].map(configure(folder, '--maxclients=3').get)).toEqual([
    '30',
    '2',
    '3',
  ]);
});

test.each([
  ['hz 10\nmax-memory 1gb', "line 2: bad setting 'max-memory': there is no such setting"],
  ['maxmemory 1 GB', 'it takes one value, not 2'],
  ['maxmemory 1.5gb', 'argument must be a memory value'],
  ['requirepass "hunter2', 'line 1: unbalanced quotes'],
  ['user ann <hunter2', "line 1: bad rule for user 'ann'"],
  ['user ann (>hunter2', "line 1: bad rule for user 'ann'"],
  ['user ann >my hunter2', "line 1: bad rule for user 'ann': Syntax error"],
  ['user ann (+get >hunter2)', "line 1: bad rule for user 'ann'"],
  ['user ann #hunter2', "line 1: bad rule for user 'ann'"],
  ['user ann >hunter2 +gett', "line 1: bad rule '+gett' for user 'ann': Unknown command"],
  ['user ann >hunter2 (~a -@nothing)', "bad rule '(~a -@nothing)' for user 'ann'"],
  ['user ann allkeys ~a', "bad rule '~a' for user 'ann': Adding a pattern after"],
  ['user ann db=1,2', "bad rule 'db=1,2' for user 'ann': Russet cannot keep a user to some databases"],
  ['user ann (resetdbs +get)', 'Russet cannot keep a user to some databases'],
  ['rename-command FLUSHAL hunter2', 'there is no such command'],
  ['rename-command KEYS hunter2\nrename-command KEYS other', "line 2: bad setting 'rename-command'"],
  ['rename-command KEYS hunter2\nrename-command SCAN HUNTER2', 'another command has the new name'],
  ['rename-command KEYS get', 'another command has the new name'],
  ['rename-command KEYS', 'it takes a command and its new name'],
  ['loadmodule json.so', 'Russet loads no modules'],
  ['loadmodule redistimeseries.so RETENTION_POLICY 20', 'options as settings'],
  ['bind-source-addr 127.0.0.2', 'leaves the source address to the system'],
  ['socket-mark-id 7', 'cannot mark its sockets'],
  ['import-mode yes', 'cannot hold back expiry and eviction'],
  ['io-threads many', "couldn't be parsed into an integer"],
  ['aclfile none.acl', 'Cannot read the ACL file'],
  [Buffer.from('\ufeffhz 10', 'utf16le'), 'save it as UTF-8'],
])('%j is refused with its cause, and without a secret', (text, cause) => {
  const load = () => configure(folderWith({ 'redis.conf': text }));
  expect(load).toThrow(cause);
  expect(load).not.toThrow('hunter2');
});

test.each([
  [[''], ''],
  [[], ''],
  [['""'], ''],
  [["''"], ''],
  [['60 1'], '900 1 60 1'],
  [['"60" \'1\''], '900 1 60 1'],
])('--save with %j leaves %j', (values, points) => {
  expect(configure(folderWith({ 'redis.conf': 'save 900 1' }), '--save', ...values).get('save')).toBe(points);
});

test('a setting without effect is checked, kept and given back', () => {
  const { call, get } = configure(folderWith({ 'redis.conf': 'io-threads 4' }));
  expect(call('CONFIG SET slave-lazy-flush yes list-max-ziplist-value 1kb')).toBe('OK');
  const names = ['io-threads', 'replica-lazy-flush', 'list-max-ziplist-value', 'activerehashing'];
  expect(names.map(get)).toEqual(['4', 'yes', '1024', 'yes']);
  expect(call('CONFIG GET list-max-ziplist-*')).toEqual(['list-max-ziplist-size', '-2']);
  expect(() => call('CONFIG SET io-threads 2')).toThrow("can't set immutable config");
  expect(() => call('CONFIG SET active-expire-effort 11')).toThrow('between 1 and 10');
  expect(() => call('CONFIG SET bind-source-addr 127.0.0.2')).toThrow('leaves the source address');
  expect(get('bind-source-addr')).toBe('');
});

test('CONFIG REWRITE keeps comments and permissions, and what it writes reads back the same', () => {
  const folder = folderWith({ 'redis.conf': '# ours\r\nhz 20\r\nrename-command KEYS ""\r\nsave 60 1\r\n' });
  const path = join(folder, 'redis.conf');
  chmodSync(path, 0o600);
  const { engine, call } = configure(folder);
  const changeable = [...new Set(serverCatalog().settings.values())].filter(
    ({ access }) => access === undefined,
  );
  for (const { name } of changeable) engine.call('CONFIG', 'SET', name, call(`CONFIG GET ${name}`)[1]);
  engine.call(
    'CONFIG',
    'SET',
    'requirepass',
    ' "a\\\n#é',
    'save',
    '5 6',
    'maxmemory',
    '18446744073709551615',
  );
  call(`ACL SETUSER ann on >secret ~it's" (+get ~a)`);
  call('CONFIG REWRITE');
  const text = readFileSync(path, 'utf8');
  const again = configure(folder);
  for (const line of ['CONFIG GET *', 'ACL LIST']) expect(again.call(line)).toEqual(call(line));
  again.call('CONFIG REWRITE');
  expect([readFileSync(path, 'utf8'), statSync(path).mode & 0o777]).toEqual([text, 0o600]);
  expect(text).toMatch(/^# ours\nrename-command KEYS ""\n/);
});

test('CONFIG REWRITE keeps the dir that an include starts from', () => {
  const folder = folderWith({ 'a.inc': 'io-threads 2' });
  writeFileSync(join(folder, 'redis.conf'), `dir "${folder}"\ninclude a.inc`);
  configure(folder).call('CONFIG REWRITE');
  expect(configure(folder).ignored).toEqual(['io-threads']);
});

test.each([
  ['replicaof 127.0.0.1 1', []],
  ['include a.inc', ['replicaof no one']],
])('after %j and a promotion, CONFIG REWRITE writes %j', (line, written) => {
  const folder = folderWith({ 'a.inc': 'replicaof 127.0.0.1 1' });
  writeFileSync(join(folder, 'redis.conf'), `dir "${folder}"\n${line}`);
  const { call } = configure(folder, '--replicaof', 'no', 'one');
  call('CONFIG REWRITE');
  expect(readFileSync(join(folder, 'redis.conf'), 'utf8').match(/^replicaof.*/gm) ?? []).toEqual(written);
  expect(configure(folder).get('replicaof')).toBe('');
});

test('CONFIG REWRITE leaves the users of an included file to it, and fails if one has changed', () => {
  const folder = folderWith({ 'a.inc': 'user ann on nopass +get' });
  writeFileSync(join(folder, 'redis.conf'), `dir "${folder}"\ninclude a.inc`);
  const { call } = configure(folder);
  for (const line of ['ACL SETUSER bob', 'CONFIG REWRITE']) call(line);
  expect(configure(folder).call('ACL LIST')).toEqual(call('ACL LIST'));
  call('ACL SETUSER ann off');
  expect(() => call('CONFIG REWRITE')).toThrow(
    "the user 'ann' has changed, but is declared in an included file",
  );
});

test('ACL SAVE and ACL LOAD go by the file, and a bad file changes nothing', () => {
  const folder = folderWith({ 'redis.conf': 'requirepass secret\naclfile users.acl', 'users.acl': '' });
  const { call } = configure(folder);
  for (const line of ['ACL SETUSER ann on >hunter2 +get (~a +set)', 'ACL SAVE']) call(line);
  const saved = call('ACL LIST');
  expect(readFileSync(join(folder, 'users.acl'), 'utf8')).toBe(`${saved.join('\n')}\n`);
  for (const line of ['ACL SETUSER bob', 'ACL LOAD']) call(line);
  writeFileSync(join(folder, 'users.acl'), 'user bob on\nuser eve +nothing\n');
  expect(() => call('ACL LOAD')).toThrow("line 2: bad rule '+nothing' for user 'eve'");
  expect([call('ACL LIST'), call('AUTH secret')]).toEqual([saved, 'OK']);
});
