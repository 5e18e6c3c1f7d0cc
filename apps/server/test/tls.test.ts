import { execFile, execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { connect } from 'node:tls';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { freePort } from '../../../tests/support';
import { dial, folderWith, readSlowly, serve, wire } from './wire';

/** A server whose certificate is in its `dir`, and a folder of trusted ones that holds only that of `friend`. */
async function serveTls(config = {}) {
  const dir = folderWith();
  mkdirSync(join(dir, 'trusted/old'), { recursive: true });
  for (const name of ['server', 'trusted/friend', 'stranger']) {
    const flags = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN=localhost`;
    execFileSync('openssl', `${flags} -keyout ${name}.key -out ${name}.crt`.split(' '), {
      cwd: dir,
      stdio: 'ignore',
    });
  }
  const port = await freePort();
  const files = { 'tls-cert-file': 'server.crt', 'tls-key-file': 'server.key', 'tls-ca-cert-dir': 'trusted' };
  const server = await serve({ save: '', 'tls-port': port, ...files, ...config }, { dir });
  const file = (name) => readFileSync(join(dir, name));
  const dialAs = (name, options = {}) => {
    const identity = name && { cert: file(`${name}.crt`), key: file(`${name}.key`) };
    return wire(
      connect({
        host: '127.0.0.1',
        servername: 'localhost',
        port,
        ca: file('server.crt'),
        ...identity,
        ...options,
      }),
    );
  };
  return { server, port, file, dialAs };
}

test.each([
  ['yes', ['+PONG\r\n', '', '']],
  ['no', Array(3).fill('+PONG\r\n')],
])(
  'with tls-auth-clients %s, a friend, a stranger and a client with no certificate get %j',
  async (mode, replies) => {
    const { dialAs } = await serveTls({ 'tls-auth-clients': mode });
    expect(
      await Promise.all(['trusted/friend', 'stranger', undefined].map((name) => dialAs(name).say('PING'))),
    ).toEqual(replies);
  },
);

test('a certificate logs a client in only if it is trusted, and names a user who is on', async () => {
  const { server, dialAs } = await serveTls({ 'tls-auth-clients': 'optional', requirepass: 'secret' });
  const call = (...words) => server.engine.call(...words);
  const whoIs = (name, options) => dialAs(name, options).say('ACL WHOAMI');
  const NOBODY = expect.stringMatching(/^-NOAUTH/);
  call('ACL', 'SETUSER', 'localhost', 'on', '+@all');
  expect(await whoIs('trusted/friend')).toEqual(NOBODY);

  call('CONFIG', 'SET', 'tls-auth-clients-user', 'cn');
  expect(await Promise.all(['trusted/friend', 'stranger', undefined].map((name) => whoIs(name)))).toEqual([
    '$9\r\nlocalhost\r\n',
    NOBODY,
    NOBODY,
  ]);
  const stranger = dialAs('stranger', { maxVersion: 'TLSv1.2' });
  await stranger.say('PING');
  const resumed = dialAs('stranger', { maxVersion: 'TLSv1.2', session: stranger.socket.getSession() });
  expect([await resumed.say('ACL WHOAMI'), resumed.socket.isSessionReused()]).toEqual([NOBODY, true]);

  call('ACL', 'SETUSER', 'localhost', 'off');
  expect(await whoIs('trusted/friend')).toEqual(NOBODY);
  expect(call('ACL', 'LOG')).toEqual([expect.arrayContaining(['tls-cert', 'localhost'])]);
  expect(call('INFO', 'stats')).toContain('acl_access_denied_tls_cert:1\r\n');
});

test('plain text and a version that is not allowed get nowhere', async () => {
  const { server, port, dialAs } = await serveTls({ 'tls-protocols': 'tlsv1.3' });
  await (await dial({ port })).say('SET k v');
  await dialAs('trusted/friend', { maxVersion: 'TLSv1.2' }).say('SET k v');
  expect(server.engine.call('DBSIZE')).toBe(0);
});

test('a large value goes there and back, even after the client has stopped writing', async () => {
  const { socket, untilClosed } = (await serveTls()).dialAs('trusted/friend');
  const bulk = `$3000000\r\n${'abc'.repeat(1_000_000)}\r\n`;
  socket.end(`*2\r\n$4\r\nECHO\r\n${bulk}`);
  expect((await untilClosed()) === bulk).toBe(true);
});

test('timeout spares a client while it reads a large reply', async () => {
  const { server, dialAs } = await serveTls({ timeout: 60 });
  server.engine.call('SETRANGE', 'k', 48 * 2 ** 20, 'v');
  expect(await readSlowly(server, dialAs('trusted/friend').socket, 'GET k', 48 * 2 ** 20)).toBe(true);
});

test('a client past maxclients is told so', async () => {
  const { dialAs } = await serveTls({ maxclients: 1 });
  await dialAs('trusted/friend').say('PING');
  expect(await dialAs('trusted/friend').untilClosed()).toBe('-ERR max number of clients reached\r\n');
});

test('a certificate is renewed while serving, and a bad one changes nothing', async () => {
  const { server, file, dialAs } = await serveTls();
  const { engine } = server;
  engine.call('ACL', 'SETUSER', 'default', '>secret');
  expect(() => engine.call('CONFIG', 'SET', 'requirepass', 'x', 'tls-cert-file', 'stranger.crt')).toThrow(
    'key values mismatch',
  );
  expect(await dialAs('trusted/friend').say('AUTH secret')).toBe('+OK\r\n');
  engine.call('CONFIG', 'SET', 'tls-cert-file', 'stranger.crt', 'tls-key-file', 'stranger.key');
  expect(await dialAs('trusted/friend', { ca: file('stranger.crt') }).say('AUTH secret')).toBe('+OK\r\n');
});

test('a server that would trust no one in particular does not start', async () => {
  await expect(serveTls({ 'tls-ca-cert-dir': '' })).rejects.toThrow(
    'Cannot set up TLS: set tls-ca-cert-file',
  );
});

test.each([
  [{ 'tls-ciphersuites': 'TLS_CHACHA20_POLY1305_SHA256' }, [/^ECDHE-/, /^TLS_CHACHA20_POLY1305_SHA256$/]],
  [{ 'tls-ciphers': 'ECDHE-ECDSA-CHACHA20-POLY1305' }, [/^ECDHE-ECDSA-CHACHA20-POLY1305$/, /^TLS_/]],
])('%j leaves the other version of TLS its ciphers', async (config, ciphers) => {
  const { dialAs } = await serveTls(config);
  for (const [index, maxVersion] of ['TLSv1.2', 'TLSv1.3'].entries()) {
    const { say, socket } = dialAs('trusted/friend', { maxVersion });
    expect(await say('PING')).toBe('+PONG\r\n');
    expect(socket.getCipher().name).toMatch(ciphers[index]);
  }
});

test('tls-session-cache-timeout is how long a session may be resumed', async () => {
  const { port } = await serveTls({ 'tls-session-cache-timeout': 77, 'tls-auth-clients': 'no' });
  const client = promisify(execFile)('openssl', ['s_client', '-tls1_2', '-connect', `127.0.0.1:${port}`]);
  client.child.stdin.end();
  expect((await client).stdout).toContain('ticket lifetime hint: 77 ');
});
