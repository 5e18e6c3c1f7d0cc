import { startCluster } from '@russet/server';
import { expect, test } from 'vitest';
import { closing } from '../../../tests/integration/support';
import { REDIS_CLI } from '../../../tests/support';
import { execute, russet, scriptedServer } from './program';

/** The first node has the key `b`, and the second `a`. */
async function open(options = {}) {
  const cluster = closing(await startCluster({ shards: 2, ...options }));
  const [first, second] = cluster.nodes;
  return {
    cluster,
    first,
    second,
    shell: (args, input = '') => russet(['-p', first.port, ...args], { input }),
  };
}

test('-c follows MOVED with the same login, and --verbose tells of it', async () => {
  const { first, second, shell } = await open({ config: { requirepass: 'x' } });
  const login = ['-a', 'x', '--no-auth-warning'];
  expect((await shell([...login, 'SET', 'a', 1])).stdout).toMatch(/^MOVED 15495 /);
  expect(await shell([...login, '-c', '--verbose', 'SET', 'a', 1])).toEqual({
    stdout: 'OK\n',
    stderr: `Connected to 127.0.0.1:${first.port}
-> Redirected to slot [15495] located at 127.0.0.1:${second.port}
Connected to 127.0.0.1:${second.port}
`,
    code: 0,
  });
});

test('-c follows ASK, and announces redirections among lines as redis-cli does', async () => {
  const { cluster, first, shell } = await open();
  first.engine.call('SET', 'b', 'moving');
  await cluster.beginMove('b');
  const input = 'GET b\nSET a 1\nGET b\n';
  const { stdout } = await shell(['-c'], input);
  expect(stdout).toMatch(/^-> Redirected to slot \[3300\].*\nmoving\nOK\n(-> .*\n){2}moving\n$/);
  if (REDIS_CLI) expect((await execute([REDIS_CLI, '-c', '-p', first.port], { input })).stdout).toBe(stdout);
});

test('-c moves a transaction whole, and never leaves queued commands or watched keys behind', async () => {
  const { second, shell } = await open();
  const lines = [
    'MULTI',
    'INCR a',
    'EXEC',
    'MULTI',
    'INCR a',
    'INCR b',
    'EXEC',
    'WATCH a',
    'INCR b',
    'UNWATCH',
    'INCR b',
  ];
  expect((await shell(['-c'], lines.join('\n'))).stdout).toMatch(
    /^OK\n-> .*\nQUEUED\n1\nOK\nQUEUED\nMOVED .*\n\nEXECABORT .*\n\nOK\nMOVED .*\n\nOK\n-> .*\n1\n$/,
  );
  expect(second.engine.call('GET', 'a')).toBe('1');
});

test('-c gives up on redirections that go round in a circle', async () => {
  const port = await scriptedServer(() => [`-MOVED 1 :${port}\r\n`]);
  expect(await russet(['-c', '-p', port, 'GET', 'k'])).toMatchObject({
    stdout: `MOVED 1 :${port}\n\n`,
    code: 1,
  });
});
