import {
  type Cancel,
  type Core,
  Flag,
  INT_MAX,
  integer,
  realTimers,
  type Setting,
  SettingError,
  type SettingType,
  Stage,
  setting,
  stopwatch,
  words,
} from '@russet/keyspace/host';
import { Storage } from '@russet/storage';
import { Listeners } from '../network/listeners';
import { Outbox } from '../network/outbox';

export const SHUTDOWN_WORDS = ['save', 'nosave', 'now', 'force'] as const;
type ShutdownWord = (typeof SHUTDOWN_WORDS)[number];

const POLL_MS = 20;

const MANNER: SettingType<ShutdownWord[]> = {
  parse(text) {
    const given = words(text.toLowerCase());
    const known = ['default', ...SHUTDOWN_WORDS];
    if (given.length === 0 || !given.every((word) => known.includes(word)))
      throw new SettingError(`argument(s) must be one of the following: ${known.join(', ')}`);
    if (given.includes('save') && given.includes('nosave'))
      throw new SettingError("shutdown options SAVE and NOSAVE can't be used simultaneously");
    return SHUTDOWN_WORDS.filter((word) => given.includes(word));
  },
  format: (manner) => manner.join(' ') || 'default',
};

function onSignal(signal: string): Setting<ShutdownWord[]> {
  return setting({
    name: `shutdown-on-${signal.toLowerCase()}`,
    type: MANNER,
    default: [],
    multiword: true,
    summary: `The arguments of the SHUTDOWN that ${signal} stands for.`,
  });
}

export const SIGNAL_SETTINGS = { SIGINT: onSignal('SIGINT'), SIGTERM: onSignal('SIGTERM') };

export const shutdownTimeout = setting({
  name: 'shutdown-timeout',
  type: integer(0, INT_MAX),
  default: 10,
  summary: 'How many seconds a shutdown waits for replicas to catch up.',
});

type OnFailure = (error: Error) => void;

/** Ends a server, once its files hold all that they should. */
export class Shutdown {
  areReplicasBehind: () => boolean = () => false;
  private wait: { cancel: Cancel; listeners: OnFailure[] } | undefined = undefined;

  constructor(private readonly core: Core) {
    core.hooks.closed.listen(() => this.wait?.cancel());
  }

  get isWaiting(): boolean {
    return this.wait !== undefined;
  }

  /** Shuts down now, or once the replicas have caught up. If that fails or is aborted, the server goes on. */
  begin(manner: ShutdownWord[], onFailure: OnFailure = () => {}): void {
    const { core } = this;
    const listeners = [...this.stopWaiting(), onFailure];
    const deadline = stopwatch() + (manner.includes('now') ? 0 : core.config.get(shutdownTimeout) * 1000);
    const isReady = () => stopwatch() >= deadline || !this.areReplicasBehind();
    if (isReady()) {
      this.finish(manner, listeners);
      return;
    }
    core.log('notice', 'Waiting for replicas before shutting down');
    core.admission.set(Stage.Loading, () => 'postpone', Flag.Write | Flag.MayReplicate);
    const cancel = realTimers.every(POLL_MS, () => isReady() && this.finish(manner, listeners));
    this.wait = { cancel, listeners };
  }

  abort(): void {
    this.goOn(this.stopWaiting(), new Error('Shutdown manually aborted'));
  }

  /** Ends the server whatever happens, and then throws if the files could not be finished. */
  force(): void {
    if (this.core.isClosed) return;
    try {
      this.core.use(Outbox).flush();
      if (!this.core.isClosed) this.finishFiles([]);
    } finally {
      this.close();
    }
  }

  /** Leaves the RDB file as it is. */
  close(): void {
    this.core.use(Listeners).close();
    this.core.close();
  }

  private finish(manner: ShutdownWord[], listeners: OnFailure[]): void {
    this.stopWaiting();
    try {
      this.finishFiles(manner);
    } catch (error) {
      if (!manner.includes('force')) {
        this.goOn(listeners, error as Error);
        return;
      }
      this.core.log('warning', `Shutting down with data unsaved: ${(error as Error).message}`);
    }
    this.close();
  }

  private finishFiles(manner: ShutdownWord[]): void {
    this.core.use(Storage).finish(manner.find((word) => word === 'save' || word === 'nosave'));
  }

  private stopWaiting(): OnFailure[] {
    const { wait } = this;
    wait?.cancel();
    this.wait = undefined;
    return wait?.listeners ?? [];
  }

  private goOn(listeners: OnFailure[], error: Error): void {
    const { core } = this;
    core.log('warning', `Not shutting down: ${error.message}`);
    core.admission.set(Stage.Loading, undefined);
    for (const client of core.clients.values()) if (client.postponed !== undefined) client.resume();
    for (const listener of listeners) listener(error);
  }
}
