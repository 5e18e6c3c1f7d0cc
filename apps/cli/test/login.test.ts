import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { startServer } from '@russet/server';
import { expect, test } from 'vitest';
import { closing } from '../../../tests/integration/support';
import { freePort } from '../../../tests/support';
import { inTerminal, russet, scratchFolder } from './program';

async function withUser(...rules) {
  const server = closing(await startServer());
  server.engine.call('ACL', 'SETUSER', 'ann', 'on', '+@all', ...rules);
  return server;
}

test('a password in a URL may hold #, /, ?, @ and any byte, or be empty', async () => {
  const { port } = await withUser(Buffer.from('>a#/?@\xe9', 'latin1'), '>');
  for (const login of ['ann:a#/?@%E9', 'ann:'])
    expect((await russet(['-u', `redis://${login}@127.0.0.1:${port}/0`, 'ACL', 'WHOAMI'])).stdout).toBe(
      'ann\n',
    );
});

test("-a '' is no password, even with REDISCLI_AUTH", async () => {
  const { port } = await withUser();
  const env = { REDISCLI_AUTH: 'stale' };
  expect(await russet(['-p', port, '-a', '', 'PING'], { env })).toEqual({
    stdout: 'PONG\n',
    stderr: '',
    code: 0,
  });
});

test('--askpass takes the first line of a pipe, and leaves the rest', async () => {
  const { port } = await withUser('>p w');
  const flags = ['-p', port, '--user', 'ann', '--askpass', '-a', 'ignored'];
  expect((await russet(flags, { input: 'p w\r\nACL WHOAMI\r\n' })).stdout).toBe('ann\n');
});

test.skipIf(process.platform !== 'linux')('--askpass shows nothing of a typed password', async () => {
  const { port } = await withUser('>sesame');
  const { child, output, finished } = inTerminal(`-p ${port} --user ann --askpass ACL WHOAMI`);
  await expect.poll(() => output.stdout).toContain('Please input password: ');
  child.stdin.write('sesamx\x7fe\r');
  expect(await finished).toMatchObject({ stdout: 'Please input password: \r\n"ann"\r\n', code: 0 });
});

test("TLS trusts the system's authorities, unless others are named", async () => {
  const [system, other] = [scratchFolder(), scratchFolder()];
  const [cert, key] = [join(system, 'cert.pem'), join(other, 'key.pem')];
  const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=cache.test';
  execFileSync('openssl', [...request.split(' '), '-out', cert, '-keyout', key], { stdio: 'ignore' });
  const port = await freePort();
  const config = { 'tls-port': port, 'tls-cert-file': cert, 'tls-key-file': key, 'tls-auth-clients': 'no' };
  closing(await startServer({ config }));
  const runs = await Promise.all(
    [
      [{ SSL_CERT_FILE: cert }],
      [{ SSL_CERT_DIR: system }],
      [{ NODE_EXTRA_CA_CERTS: cert }],
      [{}, '--cacertdir', system],
      [{ SSL_CERT_FILE: cert }, '--cacertdir', scratchFolder()],
    ].map(([env, ...flags]) => russet(['-p', port, '--sni', 'cache.test', ...flags, 'PING'], { env })),
  );
  expect(runs.map(({ stdout }) => stdout)).toEqual([...Array(4).fill('PONG\n'), '']);
  expect(runs[4].stderr).toContain('self-signed certificate');
});
