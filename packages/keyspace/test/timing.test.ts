import { expect, onTestFinished, test, vi } from 'vitest';
import { Connection, createEngine, Flag, Next, Scope, Stage } from '../src/host';
import { pipeline, setUp, times } from './recording-engine';

/** Time stands still, but for 50 ms with each change to a key whose name starts with `slow`. */
function withSlowKeys(...script) {
  const engine = setUp(...script);
  let time = 0;
  const spy = vi.spyOn(Performance.prototype, 'now').mockImplementation(() => time);
  onTestFinished(() => spy.mockRestore());
  const pass = (milliseconds) => {
    time += milliseconds;
  };
  engine.core.hooks.keyChanged.listen((_, key) => pass(String(key).startsWith('slow') ? 50 : 0));
  const observer = new Connection(engine.core);
  observer.call('CONFIG', 'RESETSTAT');
  const slowLog = () =>
    observer
      .call('SLOWLOG', 'GET', -1)
      .map(([, , microseconds, words]) => `${words.slice(0, 2).join(' ')} ${microseconds}`)
      .reverse();
  return { ...engine, slowLog, pass };
}

test('a slow command in a pipeline of its kind is logged, and its neighbours are not', () => {
  const { core, slowLog } = withSlowKeys();
  pipeline(core, [...times(2000, 'APPEND quick# x'), 'APPEND slow x', ...times(5, 'APPEND after# x')]);
  expect(slowLog()).toEqual(['APPEND slow 50000']);
});

test.each([
  ['a transaction', (lines) => ['MULTI', ...lines, 'EXEC']],
  ['scripts', (lines) => lines.map((line) => `EVAL redis.call(unpack(ARGV)) 0 ${line}`)],
])('every slow command of %s is logged, and quick ones are charged nothing', (_, wrap) => {
  const { core, call, slowLog } = withSlowKeys();
  pipeline(
    core,
    wrap([...times(2000, 'SADD quick m#'), ...times(8, 'SADD slow# m'), ...times(99, 'SADD quick n#')]),
  );
  expect(slowLog().filter((entry) => !entry.startsWith('EVAL'))).toEqual(times(8, 'SADD slow# 50000'));
  expect(call('INFO commandstats')).toContain('cmdstat_sadd:calls=2107,usec=400000,');
});

test('work between commands is charged to none of them', () => {
  const { core, send, slowLog, pass } = withSlowKeys();
  send('BLMOVE queue slow LEFT LEFT 0');
  core.hooks.unitEnded.listen(() => pass(20));
  core.admission.set(Stage.Memory, () => pass(20));
  pipeline(core, ['RPUSH queue job', 'GET a', 'GET b']);
  expect(slowLog()).toEqual(['BLMOVE queue 50000']);
});

test('a check sees only the calls in its scope', () => {
  const { core, connect } = setUp('ACL SETUSER ann on nopass +@all ~*');
  const seen = { writes: [], named: [] };
  const noting = (list) => (attempt) => void list.push(attempt.command.name);
  core.admission.set(Stage.Disk, noting(seen.writes), Flag.Write);
  core.admission.set(Stage.InjectedFault, noting(seen.named), Scope.NamedUsers);
  connect('GET a', 'SET a 1', 'MULTI', 'PING', 'EXEC', 'MULTI', 'DEL a', 'EXEC', 'AUTH ann x', 'STRLEN a');
  expect(seen).toEqual({ writes: ['set', 'del', 'exec'], named: ['strlen'] });
});

test('a restricted user, a subscriber and paused writes leave the reads of others unchecked', () => {
  const { core, client, connect } = setUp('ACL SETUSER ann on nopass +get', 'CONFIG SET requirepass secret');
  connect('AUTH secret', 'SUBSCRIBE news');
  connect('AUTH secret', 'CLIENT PAUSE 1000 WRITE');
  expect([Flag.ReadOnly, Flag.Write].map((flags) => core.admission.isOpenTo(client, flags))).toEqual([
    true,
    false,
  ]);
});

test('a command in a pipeline sees the time that those before it took', () => {
  let time = 0;
  const spy = vi.spyOn(Performance.prototype, 'now').mockImplementation(() => time);
  const { core } = createEngine({ now: () => 1000 + time });
  onTestFinished(() => {
    spy.mockRestore();
    core.close();
  });
  core.hooks.keyChanged.listen((_, key) => {
    if (String(key) === 'slow') time += 1;
  });
  expect(pipeline(core, ['SET k v PX 100', 'PTTL k', 'SET slow v', 'PTTL k'])).toEqual([
    '+OK',
    ':100',
    '+OK',
    ':99',
  ]);
});

test.each([
  [0, 2],
  [20, 10],
  [1000, 25],
])('urgent work that clients kept waiting for %i ms gets a slice of %i ms', (waited, slice) => {
  const { core, pass } = withSlowKeys();
  const job = { isScheduled: false, run: vi.fn(() => Next.Done) };
  core.background.schedule(job, Next.Soon);
  pass(waited);
  core.background.tick();
  expect(job.run.mock.calls).toEqual([[waited + slice]]);
});
