import { readdirSync, readFileSync, statSync } from 'node:fs';
import type { Socket } from 'node:net';
import { join } from 'node:path';
import type { SecureContextOptions, SecureVersion, Server, TLSSocket, TlsOptions } from 'node:tls';
import { Slice } from '@russet/bytes';
import {
  type Client,
  type Core,
  INT_MAX,
  integer,
  oneOf,
  type Setting,
  SettingError,
  setting,
  TEXT,
  Users,
  words,
  YES_OR_NO,
} from '@russet/keyspace/host';
import { nativeText } from '@russet/storage';
import { pathOf } from '../config/paths';
import { StartupError } from '../startup-error';

const VERSIONS: SecureVersion[] = ['TLSv1', 'TLSv1.1', 'TLSv1.2', 'TLSv1.3'];
const HANDSHAKE_TIMEOUT_MS = 10_000;

function reloading(name: string, summary: string): Setting<string> {
  return { name, type: TEXT, default: '', summary, apply: (core) => core.peek(TlsServers)?.reload() };
}

export const tlsPort = setting({
  name: 'tls-port',
  type: integer(0, 65535),
  default: 0,
  access: 'startup',
  summary: 'The TLS port; 0 is none.',
});

export const certificate = reloading(
  'tls-cert-file',
  "The server's TLS certificate, in PEM. Setting it again reloads it.",
);
const key = reloading('tls-key-file', 'The private key of `tls-cert-file`, in PEM.');
const passphrase = { ...reloading('tls-key-file-pass', 'The passphrase of `tls-key-file`.'), secret: true };
const clientCertificate = reloading(
  'tls-client-cert-file',
  'A certificate to show other servers in place of `tls-cert-file`.',
);
const clientKey = reloading('tls-client-key-file', 'The private key of `tls-client-cert-file`, in PEM.');
const clientPassphrase = {
  ...reloading('tls-client-key-file-pass', 'The passphrase of `tls-client-key-file`.'),
  secret: true,
};
const authority = reloading('tls-ca-cert-file', 'The certificates that TLS peers are checked against.');
const authorities = reloading(
  'tls-ca-cert-dir',
  'A folder of certificates that TLS peers are checked against.',
);
const protocols = reloading('tls-protocols', 'The TLS versions allowed; the default is `TLSv1.2 TLSv1.3`.');
const ciphers = reloading('tls-ciphers', 'The ciphers allowed up to TLS 1.2.');
const suites = reloading('tls-ciphersuites', 'The ciphers allowed in TLS 1.3.');
const dhParameters = reloading('tls-dh-params-file', 'A file of Diffie-Hellman parameters for TLS.');

const prefersServerCiphers = setting({
  name: 'tls-prefer-server-ciphers',
  type: YES_OR_NO,
  default: false,
  summary: "Whether the server's order of TLS ciphers wins over the client's.",
  apply: (core) => core.peek(TlsServers)?.reload(),
});

const sessionSeconds = setting({
  name: 'tls-session-cache-timeout',
  type: integer(0, INT_MAX),
  default: 300,
  summary: 'Seconds for which a client may resume its TLS session without a new check of its certificate.',
  apply: (core) => core.peek(TlsServers)?.reload(),
});

const authClients = setting({
  name: 'tls-auth-clients',
  type: oneOf('no', 'yes', 'optional'),
  default: 'yes',
  access: 'startup',
  summary: 'Whether a TLS client must show a certificate.',
});

const certificateUser = setting({
  name: 'tls-auth-clients-user',
  type: oneOf('CN', 'off'),
  default: 'off',
  summary: "With `CN`, a TLS client is logged in as the user that its certificate's common name names.",
});

export const TLS_SETTINGS: Setting[] = [
  ...[
    tlsPort,
    certificate,
    key,
    passphrase,
    clientCertificate,
    clientKey,
    clientPassphrase,
    authority,
    authorities,
  ],
  ...[protocols, ciphers, suites, dhParameters, prefersServerCiphers, sessionSeconds, authClients],
  certificateUser,
];

/** Under `tls-auth-clients optional` a stranger's certificate gets this far too, and must count for nothing. */
export function logInByCertificate(client: Client, socket: TLSSocket): void {
  const { core } = client;
  if (core.config.get(certificateUser) === 'off' || !socket.authorized) return;
  const [name] = [socket.getPeerCertificate().subject?.CN].flat();
  if (name) core.use(Users).admit(client, Slice.from(name).latin1());
}

/** This server's identity and trust, as a client of other servers or as a server. */
export function secureContextOptions(core: Core, role: 'client' | 'server' = 'client'): SecureContextOptions {
  const { config } = core;
  const isApart = role === 'client' && config.get(clientCertificate) !== '';
  const text = (each: Setting<string>) => nativeText(config.get(each)) || undefined;
  const file = (each: Setting<string>) =>
    config.get(each) === '' ? undefined : readFileSync(pathOf(core, each));
  const trusted = [file(authority) ?? [], filesIn(pathOf(core, authorities))].flat();
  const asked = words(text(protocols) ?? 'TLSv1.2 TLSv1.3').map((name) => name.toLowerCase());
  const versions = VERSIONS.filter((version) => asked.includes(version.toLowerCase()));
  if (versions.length !== asked.length) throw new Error(`tls-protocols takes any of ${VERSIONS.join(', ')}`);
  return {
    cert: file(isApart ? clientCertificate : certificate),
    key: file(isApart ? clientKey : key),
    passphrase: text(isApart ? clientPassphrase : passphrase),
    ca: trusted.length > 0 ? trusted : undefined,
    dhparam: file(dhParameters),
    ciphers: cipherList(text(suites), text(ciphers)),
    honorCipherOrder: config.get(prefersServerCiphers),
    sessionTimeout: config.get(sessionSeconds),
    minVersion: versions[0],
    maxVersion: versions.at(-1),
  };
}

/** Node takes one list for all versions, and turns off a version that has no cipher in it. */
function cipherList(suites: string | undefined, older: string | undefined): string | undefined {
  if (suites === undefined && older === undefined) return undefined;
  const defaults = process.getBuiltinModule('node:tls').DEFAULT_CIPHERS.split(':');
  const defaultsFor = (isSuite: boolean) => defaults.filter((name) => name.startsWith('TLS_') === isSuite);
  return [suites ?? defaultsFor(true), older ?? defaultsFor(false)].flat().join(':');
}

function filesIn(folder: string): Buffer[] {
  const paths = folder === '' ? [] : readdirSync(folder).map((name) => join(folder, name));
  return paths
    .filter((path) => statSync(path, { throwIfNoEntry: false })?.isFile())
    .map((path) => readFileSync(path));
}

/** The TLS listeners, whose certificates can be renewed while they run. */
export class TlsServers {
  private readonly servers: Server[] = [];
  private readonly sockets = new Set<Socket>();

  constructor(private readonly core: Core) {
    core.hooks.closed.listen(() => {
      for (const socket of this.sockets) socket.destroy();
    });
  }

  create(createServer: (options: TlsOptions) => Server): Server {
    const mode = this.core.config.get(authClients);
    try {
      const options = this.options();
      const server = createServer({
        ...options,
        requestCert: mode !== 'no',
        rejectUnauthorized: mode === 'yes',
        handshakeTimeout: HANDSHAKE_TIMEOUT_MS,
      });
      this.servers.push(server);
      // A socket that is still in its handshake has no client, so nothing else would close it with the server.
      server.on('connection', (socket: Socket) => {
        this.sockets.add(socket.once('close', () => this.sockets.delete(socket)));
      });
      // Only from here on, so that a peer that leaves in its handshake frees its descriptor at once.
      server.on('secureConnection', (socket) => {
        socket.allowHalfOpen = true;
      });
      return server.on('tlsClientError', (error, socket) => {
        this.core.log('verbose', `TLS handshake failed: ${error.message}`);
        socket.destroy();
      });
    } catch (cause) {
      throw new StartupError(`Cannot set up TLS: ${(cause as Error).message}`, { cause });
    }
  }

  reload(): void {
    try {
      for (const server of this.servers) server.setSecureContext(this.options());
    } catch (error) {
      throw new SettingError(`Unable to update TLS configuration: ${(error as Error).message}`);
    }
  }

  private options(): SecureContextOptions {
    const options = secureContextOptions(this.core, 'server');
    if (options.cert === undefined || options.key === undefined)
      throw new Error('set tls-cert-file and tls-key-file');
    // Node would otherwise accept any client certificate that a public authority has signed.
    if (options.ca === undefined && this.core.config.get(authClients) !== 'no') {
      throw new Error('set tls-ca-cert-file or tls-ca-cert-dir, or tls-auth-clients no');
    }
    return options;
  }
}
