import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { delimiter, join } from 'node:path';

/** Where Debian and Alpine, Red Hat, SUSE, and macOS and the BSDs gather theirs. */
const BUNDLES = [
  '/etc/ssl/certs/ca-certificates.crt',
  '/etc/pki/tls/certs/ca-bundle.crt',
  '/etc/ssl/ca-bundle.pem',
  '/etc/ssl/cert.pem',
];

/** Node trusts only a list of its own, which lacks whatever a company or a user has added to the system's. */
export function systemAuthorities(): (string | Buffer)[] {
  const { SSL_CERT_FILE = BUNDLES.find(existsSync), SSL_CERT_DIR = '', NODE_EXTRA_CA_CERTS } = process.env;
  const present = (paths: (string | undefined)[]) =>
    paths.filter((path): path is string => !!path && existsSync(path));
  // Since Node 22.15 this reads the stores of macOS and Windows.
  const tls: typeof import('node:tls') & { getCACertificates?(store: 'system'): string[] } =
    process.getBuiltinModule('node:tls');
  return [
    ...tls.rootCertificates,
    ...(tls.getCACertificates?.('system') ?? []),
    ...present([SSL_CERT_FILE, NODE_EXTRA_CA_CERTS]).map((path) => readFileSync(path)),
    ...present(SSL_CERT_DIR.split(delimiter)).flatMap(authoritiesIn),
  ];
}

export function authoritiesIn(folder: string): Buffer[] {
  return readdirSync(folder)
    .map((name) => join(folder, name))
    .filter((path) => statSync(path, { throwIfNoEntry: false })?.isFile())
    .map((path) => readFileSync(path));
}
