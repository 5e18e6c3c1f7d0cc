import { readFileSync } from 'node:fs';
import { type ConnectOptions, describeAddress, parseUrl } from '@russet/resp/client';
import type { Command } from 'commander';
import { authoritiesIn, systemAuthorities } from './authorities';
import { duration, integerIn } from './flag-values';
import { reasonOf, warn } from './output';
import { askPassword } from './password';

export interface ConnectionFlags {
  host?: string;
  port?: number;
  socket?: string;
  url?: string;
  user?: string;
  pass?: string;
  askpass?: boolean;
  database?: number;
  timeout?: number;
  authWarning: boolean;
  tls?: boolean;
  cacert?: string;
  cacertdir?: string;
  cert?: string;
  key?: string;
  sni?: string;
  insecure?: boolean;
}

/** Adds redis-cli's flags for reaching a server. `-h` is the host, so help is `--help`. */
export function withConnectionFlags(command: Command): Command {
  return command
    .optionsGroup('Connection:')
    .option('-h, --host <host>', 'server host (default: 127.0.0.1)')
    .option('-p, --port <port>', 'server port (default: 6379)', integerIn(1, 65535))
    .option('-s, --socket <path>', 'Unix socket, instead of host and port')
    .option('-u, --url <url>', 'redis[s]://[[user:]password@]host[:port][/db]')
    .option('--user <name>', 'user to log in as')
    .option('-a, --pass <password>', 'password; setting REDISCLI_AUTH is safer')
    .option('--askpass', 'ask for the password, or read it from the first line of standard input')
    .option('--no-auth-warning', 'do not warn about a password on the command line')
    .option('-n, --database <number>', 'database to select', integerIn(0))
    .option('-t, --timeout <seconds>', 'give up connecting after this long', duration)
    .option('--tls', 'connect with TLS')
    .option('--cacert <file>', "authority to trust, instead of the system's")
    .option('--cacertdir <folder>', 'a folder of such authorities')
    .option('--cert <file>', 'client certificate')
    .option('--key <file>', 'its private key')
    .option('--sni <name>', 'server name to ask for and verify')
    .option('--insecure', "do not verify the server's certificate")
    .optionsGroup('Options:')
    .helpOption('--help', 'show this help');
}

/** A flag overrides the same part of the URL, either overrides REDISCLI_AUTH, and --askpass overrides all. */
export async function connectOptions(flags: ConnectionFlags): Promise<ConnectOptions> {
  const url = flags.url === undefined ? {} : parseUrl(flags.url);
  const password = flags.pass ?? url.password;
  if (password?.length && flags.authWarning) {
    warn('Warning: other users can see a password on the command line. REDISCLI_AUTH is safer.');
  }
  // Asking for any part of TLS must never end in a plain connection.
  const secure =
    flags.tls || url.tls || flags.cacert || flags.cacertdir || flags.cert || flags.key || flags.sni;
  return {
    host: flags.host ?? url.host,
    port: flags.port ?? url.port,
    path: flags.socket,
    username: flags.user ?? url.username,
    password: flags.askpass ? await askPassword() : (password ?? (process.env.REDISCLI_AUTH || undefined)),
    db: flags.database ?? url.db,
    timeout: flags.timeout,
    tls: secure ? tlsOptions(flags) : undefined,
  };
}

function tlsOptions({ cacert, cacertdir, cert, key, sni, insecure }: ConnectionFlags): ConnectOptions['tls'] {
  const read = (path?: string) => (path === undefined ? undefined : readFileSync(path));
  const given = [read(cacert) ?? [], cacertdir === undefined ? [] : authoritiesIn(cacertdir)].flat();
  const ca = cacert || cacertdir || insecure ? given : systemAuthorities();
  return {
    ca,
    cert: read(cert),
    key: read(key),
    ...(sni && { servername: sni }),
    rejectUnauthorized: !insecure,
  };
}

/** Puts a failure to connect in one line that names the server. */
export function reaching<Connection>(
  server: ConnectOptions,
  attempt: Promise<Connection>,
): Promise<Connection> {
  return attempt.catch((cause) => {
    throw new Error(`Could not connect to ${describeAddress(server)}: ${reasonOf(cause)}`, { cause });
  });
}
