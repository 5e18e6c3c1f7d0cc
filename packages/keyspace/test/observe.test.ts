import { expect, test } from 'vitest';
import { LatencyEvents } from '../src/features/observe/latency';
import { setUp } from './recording-engine';

const VALUE_GROUPS = 'string bitmap hyperloglog hash list set sorted-set geo stream array'.split(' ');

test('MONITOR shows commands as one line each, with their origin', () => {
  const { connect, call } = setUp();
  const monitor = connect('MONITOR');
  call(['SET', 'k', 'a"\r\n\xff']);
  call('CONFIG GET hz');
  call(['EVAL', "redis.call('ping')", '0']);
  expect(
    monitor
      .read()
      .split(/ ?1\.000000 /)
      .slice(1),
  ).toEqual([
    String.raw`[0 embedded] "SET" "k" "a\"\r\n\xff"`,
    `[0 embedded] "EVAL" "redis.call('ping')" "0"`,
    '[0 lua] "ping"',
  ]);
});

test.each([
  'AUTH hunter2',
  'AUTH ann hunter2',
  'HELLO 2 SETNAME auth AUTH ann hunter2',
  'ACL SETUSER ann >hunter2',
  'ACL DRYRUN default AUTH hunter2',
  'CONFIG SET hz 10 RequirePass hunter2',
  'CONFIG SET hz requirepass hunter2',
])('%s leaves no secret behind, in a transaction or not', (command) => {
  const { connect, call } = setUp('CONFIG SET slowlog-log-slower-than 0');
  const monitor = connect('MONITOR');
  connect(command, 'MULTI', command, 'EXEC');
  const traces = [
    monitor.read(),
    call('SLOWLOG GET -1'),
    call('ACL LOG'),
    call('ACL LIST'),
    call('INFO everything'),
  ].join();
  expect(traces).toContain('(redacted)');
  expect(traces).not.toContain('hunter2');
});

test('SLOWLOG keeps the latest entries, abridged', () => {
  const { call } = setUp('CONFIG SET slowlog-log-slower-than 0 slowlog-max-len 2', 'PING', 'PING');
  call(`SADD ${'k'.repeat(130)} ${'m '.repeat(40)}m`);
  expect(call('SLOWLOG GET 1')).toMatch(
    /^3 1 \d+ SADD k{128}\.\.\. \(2 more bytes\) (m ){29}\.\.\. \(12 more arguments\)/,
  );
  expect(call('SLOWLOG LEN')).toBe('2');
});

test('LATENCY keeps the worst spike of each second', () => {
  const { core, clock, call } = setUp('CONFIG SET latency-monitor-threshold 60000');
  for (const duration of [70_000, 90_000, 50_000]) core.use(LatencyEvents).record('save', duration);
  clock.advance(1000);
  core.use(LatencyEvents).record('save', 80_000);
  expect([call('LATENCY HISTORY save'), call('LATENCY LATEST')]).toEqual([
    '1 90000 2 80000',
    'save 2 80000 90000',
  ]);
  expect(call('LATENCY DOCTOR')).toContain('save: 2 spikes, 85000 ms on average');
  expect(call('LATENCY HISTOGRAM config')).toMatch(/^config\|set calls 1 histogram_usec \d+ 1$/);
  expect([call('LATENCY RESET'), call('LATENCY LATEST')]).toEqual(['1', '']);
});

test('INFO counts what has happened, until CONFIG RESETSTAT', () => {
  const { connect, call } = setUp('SET a x EX 10', 'SET b x', 'GET a', 'GET none', 'INCR a', 'INCR');
  connect('BLPOP list 0');
  const fields = call('INFO everything').split(' ');
  const counts = [
    'keyspace_hits:1',
    'keyspace_misses:1',
    'blocked_clients:1',
    'connected_clients:2',
    'errorstat_ERR:count=2',
  ];
  expect(fields).toEqual(
    expect.arrayContaining([...counts, 'db0:keys=2,expires=1,avg_ttl=10000,subexpiry=0']),
  );
  expect(call('INFO commandstats')).toMatch(/cmdstat_incr:calls=1,\S+,rejected_calls=1,failed_calls=1/);
  call('CONFIG RESETSTAT');
  expect(call('INFO stats')).toContain('keyspace_hits:0');
});

test('COMMAND DOCS gives the arguments that a command declares', () => {
  const { call } = setUp();
  const docs = call('COMMAND DOCS lmpop');
  expect(docs).toMatch(/^lmpop summary .* group list/);
  expect(docs).toMatch(
    /name key type key .*multiple .*type oneof .*token LEFT .*token RIGHT .*token COUNT .*optional/,
  );
  expect(call('COMMAND DOCS none')).toBe('');
});

test('CONFIG SET makes all its changes or none', () => {
  const { call } = setUp();
  expect(call('CONFIG SET maxmemory 1GB hz many')).toMatch(/^-ERR CONFIG SET failed .*'hz'/);
  expect(call('CONFIG GET maxmemory')).toBe('maxmemory 0');
  expect([call('CONFIG SET maxmemory 1GB hz 1000'), call('CONFIG GET maxmemory hz')]).toEqual([
    'OK',
    'maxmemory 1073741824 hz 500',
  ]);
});

test.each([
  ['1e7', '7083f1b675f125353bbf94e4ffad453ab6aab621'],
  ['1e8', '6c42b5ec7c602dd53ccd43ce7709a14f3404dddc'],
  ['4611686018427387904', '826f164477ddb1e8e6b19c948bd2bf1133fd28bc'],
])("DEBUG DIGEST of a score of %s is Redis's", (score, digest) => {
  const { core, call } = setUp(`ZADD z ${score} m`);
  core.config.change([['enable-debug-command', 'yes']]);
  expect(call('DEBUG DIGEST')).toBe(digest);
});

test('COMMAND DOCS gives the complexity of each command on a type of value', () => {
  const { call, core } = setUp();
  expect(call('COMMAND DOCS zrank')).toContain('group sorted-set complexity O(log N)');
  const onValues = core.catalog.all.filter(
    ({ group, name, spec }) => spec.run && name !== 'help' && VALUE_GROUPS.includes(group),
  );
  const lacking = onValues.filter(
    ({ fullName }) => !call(['COMMAND', 'DOCS', fullName]).includes(' complexity O('),
  );
  expect(lacking.map(({ fullName }) => fullName)).toEqual(['pfselftest']);
});
