import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { freePort } from '../support/real-redis';
import { env, Project, run } from './project';

const runtimes = new Project();
const project = Project.withRusset({ from: 'tests/packaging/runtimes' });
const bin = (name) => runtimes.path('node_modules/.bin', name);

const options = {
  cwd: project.folder,
  timeout: 90_000,
  env: {
    ...env,
    DO_NOT_TRACK: '1',
    DENO_NO_UPDATE_CHECK: '1',
    DENO_DIR: runtimes.path('deno'),
    WRANGLER_SEND_METRICS: 'false',
    WRANGLER_SEND_ERROR_REPORTS: 'false',
    // It looks for updates as it prints its banner.
    WRANGLER_HIDE_BANNER: 'true',
    XDG_CONFIG_HOME: runtimes.path('config'),
  },
};

function start(program, args) {
  const child = spawn(program, args, { ...options, stdio: ['ignore', 'ignore', 'inherit'], detached: true });
  // The whole group, since npm's command for a runtime may be a script that starts the real one.
  const kill = (signal) => process.kill(-child.pid, signal);
  onTestFinished(() => void (child.exitCode === null && child.signalCode === null && kill('SIGKILL')));
  return { kill, exited: once(child, 'exit') };
}

beforeAll(async () => {
  await runtimes.install('bun@1.5.0', 'deno@2.9.6', 'wrangler@4.86.0', 'workerd@1.20260426.1');
  const request =
    'req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=localhost -keyout tls.key -out tls.crt';
  const extensions = ['subjectAltName=DNS:localhost', 'basicConstraints=critical,CA:FALSE'];
  await project.run('openssl', ...request.split(' '), ...extensions.flatMap((each) => ['-addext', each]));
});

describe.for([
  { name: 'Bun', flags: ['--no-install'] },
  { name: 'Deno', flags: ['run', '--allow-all', '--cached-only'] },
])('on $name', ({ name, flags }) => {
  const runtime = bin(name.toLowerCase());

  test('the engine, the server, TLS, replication and storage work', async () => {
    const args = [...flags, 'library.mjs', `${name}-library`, String(await freePort())];
    expect(await run(runtime, args, options)).toMatch(`${name}/`);
  });

  test('russet-server keeps its data through a kill, and russet talks to it', async () => {
    const port = String(await freePort());
    project.write(`${name}-program/.keep`, '');
    const program = (folder) => [...flags, `node_modules/russet/apps/${folder}/dist/main.js`];
    const serve = () => start(runtime, [...program('server'), '--port', port, '--dir', `${name}-program`]);
    const russet = (...args) => run(runtime, [...program('cli'), '-p', port, ...args], options);
    const first = serve();
    await expect.poll(() => russet('SET', 'k', name), { timeout: 30_000 }).toBe('OK');
    first.kill('SIGKILL');
    await first.exited;
    const second = serve();
    await expect.poll(() => russet('GET', 'k'), { timeout: 30_000 }).toBe(name);
    await russet('SHUTDOWN');
    expect(await second.exited).toEqual([0, null]);
  });
});

test('on workerd, as wrangler bundles it, an engine made at global scope runs Lua and times out', async () => {
  const date = '2026-04-01';
  const bundle = `deploy worker.js --dry-run --outdir out --name test --compatibility-date ${date}`;
  await run(bin('wrangler'), bundle.split(' '), options);
  const wasm = readdirSync(project.path('out')).find((file) => file.endsWith('.wasm'));
  const port = await freePort();
  project.write(
    'out/config.capnp',
    `using Workerd = import "/workerd/workerd.capnp";
    const config :Workerd.Config = (
      services = [(name = "main", worker = (compatibilityDate = "${date}", modules = [
        (name = "worker.js", esModule = embed "worker.js"), (name = "./${wasm}", wasm = embed "${wasm}")
      ]))],
      sockets = [(name = "http", address = "127.0.0.1:${port}", http = (), service = "main")]
    );`,
  );
  start(bin('workerd'), ['serve', 'out/config.capnp']);
  const visit = async () =>
    (await fetch(`http://127.0.0.1:${port}`, { signal: AbortSignal.timeout(10_000) })).json();
  const rest = [['visits'], 0, ['a'], 'StartupError'];
  await expect.poll(visit, { timeout: 20_000 }).toEqual(['ann', ['jobs', '5'], null, 1, ...rest]);
  expect(await visit()).toEqual(['ann', null, null, 2, ...rest]);
});
