import type { Slice } from '@russet/bytes';
import { Context } from '@russet/containers';
import { dump, type KeyRecord, locate, RDB_VERSION, toCell } from '@russet/rdb';
import { type ConnectOptions, ServerError } from '@russet/resp/client';
import { messageOf, print } from '../common/output';
import { asBuffer, displayName, formatCount, plural } from '../common/text';
import { type Destination, openDestination } from './destination';
import { auxName, leftOutNote, MODULE_TYPES, ModuleValues } from './module-values';
import type { Source } from './source';
import { valkeyHashPayload } from './valkey-payload';

interface PushOptions {
  replace?: boolean;
  /** Instead of the one that the server's release reads. */
  rdbVersion?: number;
}

/** How much may be sent before its replies are awaited. */
const WINDOW_COMMANDS = 1000;
const WINDOW_BYTES = 8 * 1024 * 1024;

/** Loads a file into a running server or cluster with RESTORE. */
export async function push(source: Source, server: ConnectOptions, options: PushOptions): Promise<void> {
  const destination = await openDestination(server);
  try {
    const version = options.rdbVersion ?? destination.rdbVersion;
    if (version === 0)
      throw new Error('The server is older than Redis 5, or does not tell; try --rdb-version');
    const hasOneDatabase = destination.isCluster || server.db !== undefined;
    const upload = new Upload(destination, version, options.replace ?? false, hasOneDatabase);
    await upload.rehearse(source);
    await upload.send(source);
  } finally {
    destination.close();
  }
}

class Upload {
  private readonly context = new Context();
  private readonly modules = new ModuleValues();
  private readonly leftOut = new Set<string>();
  private readonly counts = { pushed: 0, kept: 0, expired: 0, libraries: 0 };
  private window: Promise<void>[] = [];
  private windowBytes = 0;
  private failure: Error | undefined;
  private db: number | undefined;

  constructor(
    private readonly destination: Destination,
    private readonly version: number,
    private readonly replace: boolean,
    /** Whether keys go to the connection's database instead of their own. */
    private readonly hasOneDatabase: boolean,
  ) {}

  /** Finds damage, and what the destination cannot hold, before anything is sent. */
  async rehearse(source: Source): Promise<void> {
    const databases = new Set<number>();
    const moduleTypes = new Set<string>();
    await source.readKeys('Checking', (record) => {
      if (record.value.isEmpty || hasExpired(record)) return;
      databases.add(record.db);
      const { array, hasDeadlines, stream, module } = record.value;
      if (module) moduleTypes.add(module.name);
      if (record.metadata || (this.version < RDB_VERSION && (array || hasDeadlines || stream)))
        this.payloadOf(record);
    });
    await this.requireTypes([...moduleTypes]);
    if (!this.hasOneDatabase) {
      for (const db of databases) await this.select(db);
    } else if (databases.size > 1) {
      throw new Error(
        `Keys of databases ${[...databases].join(', ')} would all land in one; choose with --db`,
      );
    }
  }

  async send(source: Source): Promise<void> {
    try {
      await source.read('Pushing', (record) => {
        if (record.kind === 'function' && !source.isFiltered) return this.sendLibrary(record.source);
        if (record.kind === 'module-aux' && !source.isFiltered) this.leftOut.add(auxName(record));
        if (record.kind !== 'key' || record.value.isEmpty) return;
        if (this.hasOneDatabase || record.db === this.db || hasExpired(record)) return this.sendKey(record);
        return this.select(record.db).then(() => this.sendKey(record));
      });
      await this.settle();
    } finally {
      await print(this.summary());
    }
  }

  /** RESTORE would say only that the data is bad. A server that hides its commands gets the benefit of the doubt. */
  private async requireTypes(types: string[]): Promise<void> {
    const lacking: string[] = [];
    for (const type of types) {
      const command = MODULE_TYPES.get(type);
      const reply = command && (await this.destination.call('COMMAND', 'INFO', command).catch(() => []));
      if (Array.isArray(reply) && reply[0] === null) lacking.push(type);
    }
    if (lacking.length > 0)
      throw new Error(`The server has no module for ${lacking.join(', ')}; choose other types with --type`);
  }

  private async select(db: number): Promise<void> {
    await this.destination
      .call('SELECT', db)
      .catch((error) => Promise.reject(refusal(`database ${db}`, error)));
    this.db = db;
  }

  private sendKey(record: KeyRecord): Promise<void> | undefined {
    if (hasExpired(record)) {
      this.counts.expired++;
      return undefined;
    }
    const key = asBuffer(record.key.toBytes());
    const payload = asBuffer(this.payloadOf(record));
    const flags = this.replace ? ['ABSTTL', 'REPLACE'] : ['ABSTTL'];
    const settled = this.destination
      .call('RESTORE', key, String(record.expiresAt ?? 0), payload, ...flags)
      .then(
        () => void this.counts.pushed++,
        (error) => {
          if (error instanceof ServerError && error.message.startsWith('BUSYKEY')) this.counts.kept++;
          else this.failure ??= refusal(`key ${displayName(key)}`, error);
        },
      );
    this.windowBytes += payload.length;
    return this.window.push(settled) < WINDOW_COMMANDS && this.windowBytes < WINDOW_BYTES
      ? undefined
      : this.settle();
  }

  private async sendLibrary(code: Slice): Promise<void> {
    const args = ['LOAD', ...(this.replace ? ['REPLACE'] : []), asBuffer(code.view())];
    const results = await Promise.allSettled(this.destination.broadcast('FUNCTION', ...args));
    for (const result of results) {
      if (result.status === 'rejected' && !/^ERR Library .* already exists/.test(messageOf(result.reason))) {
        throw refusal('a function library', result.reason);
      }
    }
    if (results.some(({ status }) => status === 'fulfilled')) this.counts.libraries++;
  }

  private payloadOf(record: KeyRecord): Uint8Array {
    const { key, value, offset, metadata } = record;
    const { modules, version } = this;
    if (metadata)
      throw new Error(`Key ${displayName(key.view())} has a module's metadata, which cannot be pushed`);
    if (value.hasDeadlines && this.destination.hasValkeyDeadlines) return valkeyHashPayload(value);
    if (modules.isNewerThan(value, version))
      return modules.open(record, (loaded) => dump(loaded.inCell(), { version }));
    const cell = value.isOpaque ? undefined : toCell(value, this.context);
    try {
      return dump(cell ?? value, { version });
    } catch (error) {
      throw locate(error, offset, key);
    } finally {
      cell?.release();
    }
  }

  private async settle(): Promise<void> {
    await Promise.all(this.window);
    this.window = [];
    this.windowBytes = 0;
    if (this.failure) throw this.failure;
  }

  private summary(): string {
    const { pushed, kept, expired, libraries } = this.counts;
    const parts = [
      `Pushed ${plural(pushed, 'key')}`,
      libraries > 0 && `function libraries loaded: ${libraries}`,
      kept > 0 && `${formatCount(kept)} already there and kept (--replace overwrites)`,
      expired > 0 && `${formatCount(expired)} expired`,
      this.leftOut.size > 0 && leftOutNote(this.leftOut),
    ];
    return `${parts.filter(Boolean).join('; ')}\n`;
  }
}

function hasExpired({ expiresAt }: KeyRecord): boolean {
  return expiresAt !== undefined && expiresAt <= Date.now();
}

function refusal(what: string, cause: unknown): Error {
  return new Error(`Stopped at ${what}: ${messageOf(cause)}`, { cause });
}
