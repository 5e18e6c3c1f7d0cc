import { Clock, ConfigError, type Core, checkOptions } from '@russet/keyspace/host';
import { dir } from '@russet/storage';
import { RussetCluster } from './cluster/cluster';
import { deleteKeys, keysIn } from './cluster/keys';
import type { Layout } from './cluster/layout';
import { linkReplicas, untilReplicated } from './cluster/links';
import { formCluster } from './cluster/membership';
import { announcedPort, announcedTlsPort, isEnabled } from './cluster/settings';
import { serverCatalog } from './features';
import { httpPort } from './http/settings';
import { port } from './network/listeners';
import { certificate, tlsPort } from './network/tls';
import { Shutdown } from './persistence/shutdown';
import { RussetServer } from './server';
import { configuredCore, SERVER_OPTIONS, type ServerOptions } from './start-server';
import { StartupError } from './startup-error';

/** `startServer`'s options apply to every node. A port that is given is the first node's, and the others count up. */
export interface ClusterOptions<Text = string> extends Omit<ServerOptions<Text>, 'dir'> {
  /** How many primaries share the slots. The default is 3. */
  shards?: number;
  /** How many replicas each of them has. The default is 0. */
  replicas?: number;
}

const MAX_NODES = 100;
const PORT_SETTINGS = [port, tlsPort, httpPort, announcedPort, announcedTlsPort];

export async function startCluster<Text extends string = never>(
  options: ClusterOptions<Text> = {},
): Promise<RussetCluster> {
  const names = ['shards', 'replicas', ...SERVER_OPTIONS];
  checkOptions(options, { caller: 'startCluster', names, catalog: serverCatalog });
  const { shards = 3, replicas = 0, rdb } = options;
  const count = nodeCount(shards, replicas);
  const cores: Core[] = [];
  try {
    while (cores.length < count) cores.push(nodeCore(options, cores.length));
    Clock.link(cores.map(({ clock }) => clock));
    const layout = formCluster(
      Array.from({ length: shards }, (_, shard) => cores.filter((_, i) => i % shards === shard)),
    );
    layout.isForming = true;
    const nodes: RussetServer[] = [];
    for (const core of cores) nodes.push(await RussetServer.start(core, ...wantsFreePorts(core)));
    if (rdb !== undefined) shareOut(rdb, nodes, layout);
    for (const shard of layout.shards) linkReplicas(shard);
    await untilReplicated(layout.shards, { isPatient: false }).catch((cause: Error) => {
      throw new StartupError(cause.message, { cause });
    });
    layout.isForming = false;
    return new RussetCluster(layout, nodes);
  } catch (error) {
    for (const core of cores) core.use(Shutdown).close();
    throw error;
  }
}

function nodeCount(shards: number, replicas: number): number {
  for (const [name, value, least] of [
    ['shards', shards, 1],
    ['replicas', replicas, 0],
  ] as const) {
    if (!Number.isInteger(value) || value < least)
      throw new RangeError(`${name} must be an integer of at least ${least}, not ${typeof value} ${value}`);
  }
  const count = shards * (1 + replicas);
  if (count > MAX_NODES) throw new RangeError(`A cluster can have ${MAX_NODES} nodes, not ${count}`);
  return count;
}

function nodeCore<Text extends string>(options: ClusterOptions<Text>, index: number): Core {
  const { log } = options;
  const core = configuredCore({
    ...options,
    log: log && ((level, text) => log(level, `Node ${index}: ${text}`)),
  });
  const { config } = core;
  try {
    if (config.get(dir) !== '') {
      throw new TypeError(
        "startCluster keeps no files, so it takes no dir; for a cluster that does, use startServer({ dir, config: { 'cluster-enabled': true } })",
      );
    }
    if (config.isSet(isEnabled) && !config.get(isEnabled))
      throw new ConfigError(isEnabled.name, 'the nodes of a cluster cannot have it off');
    config.record(isEnabled, true);
    const fixed = PORT_SETTINGS.filter((setting) => config.get(setting) !== 0);
    config.change(fixed.map((setting) => [setting.name, `${config.get(setting) + index}`]));
  } catch (error) {
    core.close();
    throw error;
  }
  return core;
}

/** With a certificate, the nodes listen for TLS even if no port is given for it. */
function wantsFreePorts({ config }: Core): [plain: boolean, tls: boolean] {
  return [config.get(port) === 0, config.get(certificate) !== '' && config.get(tlsPort) === 0];
}

/** Each primary gets the file's functions, and the keys of its own slots. */
function shareOut(rdb: Uint8Array, nodes: RussetServer[], { shards, owners }: Layout): void {
  for (const [i, shard] of shards.entries()) {
    const { core } = shard.primary;
    nodes[i].engine.restore(rdb);
    deleteKeys(
      core,
      keysIn(core, (slot) => owners[slot] !== shard),
    );
  }
}
