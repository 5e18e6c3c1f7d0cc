import { Buffer } from 'node:buffer';
import type { EventEmitter } from 'node:events';
import { realTimers, Users } from '@russet/keyspace/host';
import type { RedisOptions } from 'ioredis';
import { type Data, loadData } from './data';
import { EngineSocket } from './engine-socket';
import { addressOf, engineAt } from './engines';

/** The members of a client, in ioredis 5 and 6, that its types keep private. */
interface Internals extends EventEmitter {
  options: Omit<RedisOptions, 'Connector'> & {
    Connector?: unknown;
    data?: Data;
    notifyKeyspaceEvents?: string;
  };
  status: string;
  condition: { auth?: unknown };
  parseOptions(...args: unknown[]): void;
  setStatus(status: string, argument?: unknown): void;
}

/** Takes the place of ioredis's connectors for TCP, TLS, Unix sockets and Sentinel. */
class EngineConnector {
  private socket: EngineSocket | undefined = undefined;

  constructor(private readonly options: RedisOptions) {}

  async connect(): Promise<EngineSocket> {
    this.socket = new EngineSocket(() => engineAt(addressOf(this.options)).core);
    return this.socket;
  }

  check(): boolean {
    return true;
  }

  disconnect(): void {
    this.socket?.end();
  }
}

function adopt(options: Internals['options']): void {
  const { data, notifyKeyspaceEvents } = options;
  // Or `duplicate()` would put the first values back.
  delete options.data;
  delete options.notifyKeyspaceEvents;
  options.Connector = EngineConnector;
  // It waits for a `setImmediate` that may be faked, and there are no round trips to save.
  options.enableAutoPipelining = false;
  const engine = () => engineAt(addressOf(options as RedisOptions));
  if (data !== undefined) loadData(engine(), data, options as RedisOptions);
  if (notifyKeyspaceEvents) engine().call('CONFIG', 'SET', 'notify-keyspace-events', notifyKeyspaceEvents);
}

/** An app's credentials are for its real server, so they count only once the test has set that user up. */
function checksPassword(options: RedisOptions): boolean {
  const { core } = engineAt(addressOf(options));
  const name = Buffer.from(options.username || 'default').toString('latin1');
  return core.requiresPassword || (name !== 'default' && core.use(Users).has(name));
}

/** Makes the clients of a class, made while `applies` says so, connect to engines. */
export function redirect({ prototype }: { prototype: object }, applies = () => true): void {
  const members = prototype as Internals;
  const { parseOptions, setStatus } = members;

  members.parseOptions = function (...args) {
    parseOptions.apply(this, args);
    if (applies()) adopt(this.options);
  };

  members.setStatus = function (status, argument) {
    if (this.options.Connector !== EngineConnector) return setStatus.call(this, status, argument);
    if (status === 'connect' && !checksPassword(this.options as RedisOptions))
      this.condition.auth = undefined;
    this.status = status;
    // ioredis emits it in `process.nextTick`, which jest fakes.
    realTimers.microtask(() => this.emit(status, argument));
  };
}
