import { chmodSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Core, Engine } from '@russet/keyspace/host';
import { describe, expect, onTestFinished, test } from 'vitest';
import { applyDirectives } from '../src/config/apply-directives';
import { ConfigFile } from '../src/config/config-file';
import { readCommandLine } from '../src/config/directives';
import { serverCatalog } from '../src/features';
import { folderWith } from './wire';

/** An engine as `russet-server` would configure it from redis.conf, before it opens any file or socket. */
function configure(folder, ...flags) {
  const core = new Core(serverCatalog());
  onTestFinished(() => core.close());
  const { file, directives } = readCommandLine([join(folder, 'redis.conf'), '--dir', folder, ...flags]);
  const ignored = applyDirectives(core, directives);
  core.use(ConfigFile).path = file;
  const engine = new Engine(core);
  const call = (line) => engine.call(...line.split(' '));
  return { engine, call, ignored, get: (name) => call(`CONFIG GET ${name}`)[1] };
}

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
    const text = `maxmemory 1gb\n# it's a comment\nmaxmemory-policy allkeys-lru\ndaemonize yes\nsave 60 1\nsave '300' 10\nrequirepass "a \\"é"\n`;
    const { get, ignored } = configure(folderWith({ 'redis.conf': save(text) }));
    expect(['maxmemory', 'maxmemory-policy', 'save', 'requirepass'].map(get)).toEqual([
      '1073741824',
      'allkeys-lru',
      '60 1 300 10',
      'a "é',
    ]);
    expect(ignored).toEqual(['daemonize']);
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
  ['rename-command FLUSHALL hunter2', 'deny them with an ACL rule'],
  ['aclfile none.acl', 'Cannot read the ACL file'],
  [Buffer.from('\ufeffhz 10', 'utf16le'), 'save it as UTF-8'],
])('%j is refused with its cause, and without a secret', (text, cause) => {
  const load = () => configure(folderWith({ 'redis.conf': text }));
  expect(load).toThrow(cause);
  expect(load).not.toThrow('hunter2');
});

test('CONFIG REWRITE keeps comments and permissions, and what it writes reads back the same', () => {
  const folder = folderWith({ 'redis.conf': '# ours\r\nhz 20\r\ndaemonize no\r\nsave 60 1\r\n' });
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
  expect(text).toMatch(/^# ours\ndaemonize no\n/);
});

test('CONFIG REWRITE keeps the dir that an include starts from', () => {
  const folder = folderWith({ 'a.inc': 'io-threads 2' });
  writeFileSync(join(folder, 'redis.conf'), `dir "${folder}"\ninclude a.inc`);
  configure(folder).call('CONFIG REWRITE');
  expect(configure(folder).ignored).toEqual(['io-threads']);
});

test('ACL SAVE and ACL LOAD go by the file, and a bad file changes nothing', () => {
  const folder = folderWith({ 'redis.conf': 'requirepass secret\naclfile users.acl', 'users.acl': '' });
  const { call } = configure(folder);
  for (const line of ['ACL SETUSER ann on >hunter2 +get (~a +set)', 'ACL SAVE']) call(line);
  const saved = call('ACL LIST');
  expect(readFileSync(join(folder, 'users.acl'), 'utf8')).toBe(`${saved.join('\n')}\n`);
  for (const line of ['ACL SETUSER bob', 'ACL LOAD']) call(line);
  writeFileSync(join(folder, 'users.acl'), 'user bob on\nuser eve +nothing\n');
  expect(() => call('ACL LOAD')).toThrow("line 2: bad rule for user 'eve'");
  expect([call('ACL LIST'), call('AUTH secret')]).toEqual([saved, 'OK']);
});
