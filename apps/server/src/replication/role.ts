import type { Socket } from 'node:net';
import {
  type Attempt,
  CommandError,
  type Core,
  Flag,
  INT_MAX,
  integer,
  type Setting,
  SettingError,
  type SettingType,
  Stage,
  setting,
  words,
  YES_OR_NO,
} from '@russet/keyspace/host';
import { AppendLog } from '@russet/storage';
import { LocalExpiry } from './local-expiry';
import type { Endpoint } from './outbound';
import { Replicas } from './replicas';
import { Upstream } from './upstream';

const READ_ONLY = new CommandError("READONLY You can't write against a read only replica.");
const TOO_FEW_REPLICAS = new CommandError('NOREPLICAS Not enough good replicas to write.');
const STALE = new CommandError(
  "MASTERDOWN Link with MASTER is down and replica-serve-stale-data is set to 'no'.",
);
const UNBLOCKED =
  'UNBLOCKED force unblock from blocking operation, instance state changed (master -> replica?)';

const PRIMARY: SettingType<Endpoint | undefined> = {
  parse(text) {
    if (/^(no one)?$/i.test(text)) return undefined;
    const [host, port, ...rest] = words(text);
    if (port === undefined || rest.length > 0) throw new SettingError('it takes a host and a port');
    return { host, port: integer(0, 65535).parse(port, 0) };
  },
  format: (primary) => (primary === undefined ? '' : `${primary.host} ${primary.port}`),
};

export const replicaOf = setting({
  name: 'replicaof',
  aliases: ['slaveof'],
  type: PRIMARY,
  default: undefined,
  access: 'startup',
  multiword: true,
  summary: 'The host and port of a primary to follow.',
  apply: enforceRole,
});

export const isReadOnly = setting({
  name: 'replica-read-only',
  aliases: ['slave-read-only'],
  type: YES_OR_NO,
  default: true,
  summary: "Whether a replica refuses its clients' writes. Those that it accepts stay local.",
  apply: enforceRole,
});

const servesStaleData = setting({
  name: 'replica-serve-stale-data',
  aliases: ['slave-serve-stale-data'],
  type: YES_OR_NO,
  default: true,
  summary: 'Whether a replica answers while its link to the primary is down.',
  apply: enforceRole,
});

const minReplicas = setting({
  name: 'min-replicas-to-write',
  aliases: ['min-slaves-to-write'],
  type: integer(0, INT_MAX),
  default: 0,
  summary:
    'A primary refuses writes unless this many replicas were heard from within `min-replicas-max-lag`.',
  apply: enforceRole,
});

const maxLag = setting({
  name: 'min-replicas-max-lag',
  aliases: ['min-slaves-max-lag'],
  type: integer(0, INT_MAX),
  default: 10,
  summary:
    'For how many seconds after it was last heard from a replica counts for `min-replicas-to-write`; 0 turns that rule off.',
  apply: enforceRole,
});

export const ROLE_SETTINGS: Setting[] = [replicaOf, isReadOnly, servesStaleData, minReplicas, maxLag];

/** Whether this server is a primary or a replica, and the change from one to the other. */
export class Role {
  upstream: Upstream | undefined = undefined;

  constructor(private readonly core: Core) {
    core.hooks.closed.listen(() => this.upstream?.stop());
  }

  follow(primary: Endpoint, onOpened?: (socket: Socket) => Promise<void>): void {
    const { core } = this;
    if (!core.isReplica) this.dismissBlockedClients();
    this.change(primary);
    core.log('notice', `Following the primary at ${primary.host}:${primary.port}`);
    core.use(AppendLog).onSynced = () => this.upstream?.link?.acknowledge();
    this.upstream = new Upstream(core, primary, () => enforceRole(core), onOpened);
    void this.upstream.run();
  }

  /** Stays a replica, but no longer looks for its primary. */
  giveUpLink(): void {
    if (this.upstream === undefined) return;
    this.upstream.stop();
    this.upstream.link = undefined;
    enforceRole(this.core);
  }

  promote(): void {
    if (!this.core.isReplica) return;
    this.change(undefined);
    this.core.use(Replicas).takeOver();
    this.core.log('notice', 'This server is now a primary');
  }

  private change(primary: Endpoint | undefined): void {
    this.upstream?.stop();
    this.upstream = undefined;
    for (const client of this.core.clients.values()) if (client.kind === 'primary') client.close();
    this.core.config.record(replicaOf, primary);
    enforceRole(this.core);
  }

  /** What they wait for would be a write. */
  private dismissBlockedClients(): void {
    for (const client of this.core.clients.values()) {
      if (client.waiter === undefined) continue;
      this.core.blocking.interrupt(client, UNBLOCKED);
      if (!client.isTrusted) client.closesAfterReply = true;
    }
  }
}

/** For a server that has loaded its files and opened its ports. */
export function followConfiguredPrimary(core: Core): void {
  const primary = core.config.get(replicaOf);
  if (primary !== undefined) core.use(Role).follow(primary);
}

/** Undefined unless writes depend on it. */
export function goodReplicas(core: Core): number | undefined {
  const seconds = core.config.get(maxLag);
  if (seconds === 0 || core.config.get(minReplicas) === 0) return undefined;
  return core.peek(Replicas)?.count(({ lagSeconds }) => lagSeconds <= seconds) ?? 0;
}

/** Installs the checks that the role and its settings call for, and no others. */
function enforceRole(core: Core): void {
  const { admission, config } = core;
  const isReplica = config.get(replicaOf) !== undefined;
  const needsReplicas = !isReplica && goodReplicas(core) !== undefined;
  const isStale = isReplica && !config.get(servesStaleData) && !core.peek(Role)?.upstream?.isUp;
  core.demands.set(replicaOf, { isReplica });
  admission.set(
    Stage.ReadOnlyReplica,
    isReplica && config.get(isReadOnly) ? refuseWrites : undefined,
    Flag.Write,
  );
  admission.set(Stage.StaleReplica, isStale ? refuseWhileStale : undefined);
  admission.set(Stage.EnoughReplicas, needsReplicas ? refuseLonelyWrites : undefined, Flag.Write);
  core.use(LocalExpiry).watch(isReplica && !config.get(isReadOnly));
}

function refuseWrites(): never {
  throw READ_ONLY;
}

function refuseWhileStale({ flags }: Attempt): undefined {
  if (!(flags & Flag.Stale)) throw STALE;
}

function refuseLonelyWrites({ client: { core } }: Attempt): undefined {
  if ((goodReplicas(core) ?? 0) < core.config.get(minReplicas)) throw TOO_FEW_REPLICAS;
}
