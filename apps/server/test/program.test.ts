import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { freePort } from '../../../tests/support';
import { dial, folderWith, serve } from './wire';

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const outfile = here('../node_modules/.cache/program/main.mjs');

beforeAll(() =>
  build({
    entryPoints: [here('../src/main.ts')],
    tsconfig: here('../../../tsconfig.json'),
    outfile,
    bundle: true,
    packages: 'external',
    platform: 'node',
    format: 'esm',
  }),
);

function start(flags, cwd = folderWith(), wrapper = [], options = {}) {
  const words = Array.isArray(flags) ? flags : flags.split(' ');
  const [program, ...args] = [...wrapper, process.execPath, outfile, ...words];
  const child = spawn(program, args, { cwd, ...options });
  onTestFinished(() => child.kill('SIGKILL'));
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) {
    child[name].on('data', (text) => {
      output[name] += text;
    });
  }
  const ready = () => vi.waitUntil(() => output.stdout.includes('Ready to accept'), { timeout: 60_000 });
  return { child, output, ready, finished: once(child, 'close').then(([code]) => ({ ...output, code })) };
}

test('--help lists the settings', async () => {
  expect(await start('--help').finished).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/--maxmemory \(0\).*--appendonly\n/s),
  });
});

test('a taken port, a bad setting and a missing file each give one line', async () => {
  const { port } = await serve();
  for (const [flags, cause] of [
    [`--port ${port}`, `Cannot listen on 127.0.0.1:${port}: it is already in use`],
    ['--port x', "The command line: bad setting 'port': argument couldn't be parsed into an integer"],
    ['none.conf', 'Cannot read the config file: ENOENT.*'],
  ]) {
    expect(await start(flags).finished).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(`^russet-server: ${cause}\n$`),
    });
  }
});

test('an AOF that is on by default stays on through CONFIG REWRITE', async () => {
  const port = await freePort();
  const folder = folderWith({ 'redis.conf': `port ${port}` });
  await start('redis.conf', folder).ready();
  const { say } = await dial({ port });
  for (const line of ['CONFIG SET save ""', 'CONFIG REWRITE']) expect(await say(line)).toBe('+OK\r\n');
  expect(readFileSync(join(folder, 'redis.conf'), 'utf8')).toMatch(/^appendonly yes$/m);
});

test.each(['SIGINT', 'SIGTERM'])(
  '%s ends it cleanly, and its log is JSON lines without secrets',
  async (signal) => {
    const port = await freePort();
    const conf = `port ${port}\nrequirepass hunter2\nloglevel debug\npidfile pid\nunixsocket sock\nsupervised no\nio-threads 4`;
    const folder = folderWith({ 'redis.conf': conf });
    const { child, ready, finished } = start('redis.conf', folder);
    await ready();
    const { say } = await dial({ port });
    expect([await say('AUTH hunter2x'), await say('AUTH hunter2')]).toEqual([
      expect.stringMatching(/^-WRONGPASS/),
      '+OK\r\n',
    ]);
    expect(readFileSync(join(folder, 'pid'), 'utf8')).toBe(`${child.pid}\n`);
    child.kill(signal);
    const { code, stdout, stderr } = await finished;
    expect([code, stderr, existsSync(join(folder, 'pid')), existsSync(join(folder, 'sock'))]).toEqual([
      0,
      '',
      false,
      false,
    ]);
    const messages = stdout
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line).msg);
    expect(messages).toContain('These settings do not apply to Russet: io-threads');
    expect(stdout).not.toContain('hunter2');
  },
);

test('it outlives its terminal, and still saves when told to stop', async () => {
  const port = await freePort();
  const folder = folderWith();
  const { child, ready, finished } = start(`--port ${port} --appendonly no`, folder);
  await ready();
  const { say } = await dial({ port });
  await say('SET k v');
  child.stdout.destroy();
  child.kill('SIGHUP');
  expect(await say('EVAL "redis.log(redis.LOG_WARNING, 1) return 1" 0')).toBe(':1\r\n');
  child.kill('SIGTERM');
  expect((await finished).code).toBe(0);
  expect((await serve({ appendonly: false }, { dir: folder })).engine.call('GET', 'k')).toBe('v');
});

test.runIf(process.platform === 'linux')(
  'on a terminal its log is plain lines, which no client can steer',
  async () => {
    const port = await freePort();
    const onTerminal = ['sh', '-c', 'exec script -qefc "$0 $*" /dev/null'];
    const { ready, finished } = start(`--port ${port}`, folderWith(), onTerminal);
    await ready();
    const { say } = await dial({ port });
    await say('EVAL "redis.log(redis.LOG_WARNING, ARGV[1])" 0 "a\\x1b[2J\\nb"');
    await say('SHUTDOWN NOSAVE');
    const { stdout } = await finished;
    expect(stdout).toMatch(/^\d\d:\d\d:\d\d notice {2}Ready to accept connections at redis:/m);
    expect(stdout).toContain(' warning a\\x1b[2J\\x0ab\r\n');
  },
);

test('hide-user-data-from-log also covers the cause of a failed start', async () => {
  const folder = folderWith({ 'appendonly.aof': '*2\r\n$4\r\nNOPE\r\n$7\r\nhunter2\r\n' });
  const flags = `--port ${await freePort()} --appendonly yes --hide-user-data-from-log`;
  expect((await start(`${flags} no`, folder).finished).stderr).toContain('"hunter2" is unknown');
  expect((await start(`${flags} yes`, folder).finished).stderr).toContain('(redacted) (redacted) is unknown');
});

describe('daemonize', () => {
  /** Gives what the first process left behind, once nothing holds its output open. */
  async function daemonize(flags, folder, input = '') {
    const { child, finished } = start(`--daemonize yes --pidfile pid ${flags}`, folder);
    child.stdin.end(input);
    const result = await finished;
    const pidFile = join(folder, 'pid');
    const pid = existsSync(pidFile) ? Number(readFileSync(pidFile, 'utf8')) : undefined;
    onTestFinished(() => void (pid && existsSync(pidFile) && process.kill(pid, 'SIGKILL')));
    return { ...result, pid, stopped: () => vi.waitUntil(() => !existsSync(pidFile), 20_000) };
  }

  test('it returns once the server answers, with its data, pid file, log file and standard input', async () => {
    const [port, folder] = [await freePort(), folderWith()];
    for (const runs of [1, 2]) {
      const daemon = await daemonize('--dir . --logfile log -', folder, `port ${port}\nrequirepass "\\xe9"`);
      expect(daemon).toMatchObject({ code: 0, stdout: '', stderr: '' });
      const { say } = await dial({ port });
      expect([await say('AUTH "\\xe9"'), await say('INCR runs')]).toEqual(['+OK\r\n', `:${runs}\r\n`]);
      expect(await say('INFO server')).toContain(`process_id:${daemon.pid}\r\n`);
      expect(await say('CONFIG GET dir')).toContain(`\r\n${folder}\r\n`);
      process.kill(daemon.pid, 'SIGTERM');
      await daemon.stopped();
      expect(readFileSync(join(folder, 'log'), 'utf8').match(/Ready to accept/g)).toHaveLength(runs);
    }
  });

  test('warnings are shown until it returns, and later ones do no harm', async () => {
    const port = await freePort();
    const daemon = await daemonize(`--port ${port} --syslog-enabled yes`, folderWith());
    expect(daemon.stderr).toMatch(/^russet-server: syslog-enabled has no effect: .*\n$/);
    const { say } = await dial({ port });
    expect(await say('EVAL "redis.log(redis.LOG_WARNING, 1) return 1" 0')).toBe(':1\r\n');
    await say('SHUTDOWN');
    await daemon.stopped();
  });

  test('a server that does not start gives a failing status and the cause', async () => {
    const [taken, free] = [(await serve()).port, await freePort()];
    for (const [flags, files, cause] of [
      [`--port ${taken} --logfile log`, {}, 'it is already in use'],
      [`--port ${free}`, { 'dump.rdb': 'nonsense, and no RDB' }, 'not an RDB file.*'],
      [`--port ${free} --logfile none/log`, {}, 'Cannot open the log file.*'],
    ]) {
      expect(await daemonize(flags, folderWith(files))).toMatchObject({
        code: 1,
        pid: undefined,
        stderr: expect.stringMatching(`^russet-server: .*${cause}\n$`),
      });
    }
  });

  test('under a supervisor it stays in the foreground', async () => {
    const folder = folderWith();
    const flags = `--daemonize yes --pidfile pid --supervised auto --port ${await freePort()}`;
    const { child, ready } = start(flags, folder, [], { env: { ...process.env, UPSTART_JOB: 'redis' } });
    await ready();
    expect(readFileSync(join(folder, 'pid'), 'utf8')).toBe(`${child.pid}\n`);
  });
});

describe.runIf(process.platform === 'linux')('with few file descriptors', () => {
  const limitedTo = (count) => ['sh', '-c', `ulimit -n ${count} && exec "$0" "$@"`];

  test('maxclients leaves enough of them to save, while surplus clients are refused', async () => {
    const port = await freePort();
    await start(`--port ${port}`, folderWith(), limitedTo(256)).ready();
    const { say } = await dial({ port });
    expect(await say('CONFIG GET maxclients')).toMatch(/\r\n192\r\n$/);
    expect(await say('CONFIG SET maxclients 193')).toMatch(/not able to handle .* try with 192\r\n$/);
    const crowd = await Promise.all(Array.from({ length: 300 }, () => dial({ port })));
    for (const line of ['SET k v', 'SAVE', 'BGREWRITEAOF']) expect(await say(line)).toMatch(/^\+/);
    await vi.waitUntil(async () => /aof_rewrite_in_progress:0/.test(await say('INFO persistence')), 60_000);
    expect(await say('INFO persistence')).toContain('aof_last_bgrewrite_status:ok');
    expect(await crowd.at(-1).untilClosed()).toBe('-ERR max number of clients reached\r\n');
    expect(await say('INFO clients')).toContain('connected_clients:192');
  });

  test('it refuses to start if none is left for a client', async () => {
    expect(await start(`--port ${await freePort()}`, folderWith(), limitedTo(64)).finished).toMatchObject({
      code: 1,
      stderr: 'russet-server: ulimit -n is 64, and must be over 64\n',
    });
  });
});

describe('with a command after --', () => {
  const node = (code) => ['--', process.execPath, '-e', code];
  const USE_REDIS = node(`
    const redis = new (require(${JSON.stringify(here('../../../node_modules/ioredis'))}))(process.env.REDIS_URL);
    redis.incr('runs').then((runs) => (console.log('%s', process.env.REDIS_URL, runs), redis.disconnect()));`);

  test('it serves a free port from memory, and says nothing itself', async () => {
    const folder = folderWith();
    const runs = await Promise.all(
      [[], ['--port', '0', '--daemonize', 'yes', '--save', '""']].map(
        (flags) => start([...flags, ...USE_REDIS], folder).finished,
      ),
    );
    for (const run of runs)
      expect(run).toEqual({
        code: 0,
        stderr: '',
        stdout: expect.stringMatching(/^redis:\/\/127.0.0.1:\d{5} 1\n$/),
      });
    expect(readdirSync(folder)).toEqual([]);
  });

  test('flags choose the port, the password, the log level and files', async () => {
    const [port, folder] = [await freePort(), folderWith()];
    for (const [runs, flags] of [
      [1, ['--requirepass', 'p@ß/%', '--dir', '.']],
      [2, ['--user', 'default', 'on', '>p@ß/%', '~*', '+@all', '--appendonly', 'yes']],
    ]) {
      const { finished } = start(
        ['--port', `${port}`, '--loglevel', 'notice', ...flags, ...USE_REDIS],
        folder,
      );
      expect(await finished).toEqual({
        code: 0,
        stdout: `redis://default:p%40%c3%9f%2f%25@127.0.0.1:${port} ${runs}\n`,
        stderr: expect.stringContaining('Ready to accept'),
      });
    }
  });

  test('the command gets its own flags and the standard input', async () => {
    const echo = node('console.log(process.argv.slice(1).join(), fs.readFileSync(0, "utf8"))');
    const { child, finished } = start([...echo, '--', '--help', 'a b']);
    child.stdin.end('typed');
    expect((await finished).stdout).toBe('--help,a b typed\n');
  });

  test.each([
    [node('process.exit(3)'), 3, ''],
    [node('process.kill(process.pid, "SIGKILL")'), 137, ''],
    ['-- no-such-program', 127, "russet-server: Cannot run 'no-such-program': there is no such program\n"],
    ['-- ./', 126, "russet-server: Cannot run './': permission denied\n"],
    ['--', 1, 'russet-server: A command must follow --; see --help\n'],
    ['-- --version', 0, ''],
  ])('%j exits with %i', async (flags, code, stderr) => {
    expect(await start(flags).finished).toMatchObject({ code, stderr });
  });

  test.each(['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT'])(
    '%s reaches it once, whether sent to the server or to their group, and the server outlasts it',
    async (signal) => {
      const folder = folderWith();
      const counter = node(`
        process.on('${signal}', () => console.log('signal'));
        const socket = net.connect(new URL(process.env.REDIS_URL).port, '127.0.0.1', () => console.log('ready'));
        process.stdin.on('data', () => socket.end('PING\\r\\n').pipe(process.stdout));`);
      const { child, output, finished } = start(counter, folder, [], { detached: true });
      const printed = (text) => vi.waitUntil(() => output.stdout === text, { timeout: 20_000 });
      await printed('ready\n');
      child.kill(signal);
      await printed('ready\nsignal\n');
      process.kill(-child.pid, signal);
      await printed('ready\nsignal\nsignal\n');
      child.stdin.end('go');
      expect(await finished).toEqual({ code: 0, stdout: 'ready\nsignal\nsignal\n+PONG\r\n', stderr: '' });
      expect(() => process.kill(-child.pid, 0)).toThrow('ESRCH');
      expect(readdirSync(folder)).toEqual([]);
    },
  );
});
