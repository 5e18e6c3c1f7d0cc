import type { Socket } from 'node:net';
import { type Core, realTimers, stopwatch } from '@russet/keyspace/host';
import { RdbError } from '@russet/rdb';
import { openSocket } from '@russet/resp/client';
import { connectOptions, type Endpoint } from './outbound';
import { PrimaryLink } from './primary-link';
import { Replicas } from './replicas';
import { linkTimeout } from './settings';
import { Divergence } from './stream-applier';

const FIRST_RETRY_MS = 50;
const LONGEST_RETRY_MS = 1000;
/** A full sync is costly for the primary, so one that keeps failing is repeated ever more rarely, up to this. */
const LONGEST_RESYNC_MS = 60_000;

/** The following of one primary: a link, and a new one whenever that fails. */
export class Upstream {
  link: PrimaryLink | undefined = undefined;
  /** When the latest link that was up went down, by `stopwatch()`. */
  downSince: number | undefined = undefined;
  /** Why the latest link failed, until one is up. */
  failure: string | undefined = undefined;
  private readonly stopping = new AbortController();
  private retryMs = FIRST_RETRY_MS;
  private resyncMs = LONGEST_RETRY_MS;

  constructor(
    private readonly core: Core,
    readonly primary: Endpoint,
    /** The link has come up or gone down. */
    private readonly onChange: () => void,
    /** Awaited before anything is sent on a new socket. */
    private readonly onOpened?: (socket: Socket) => Promise<void>,
  ) {}

  get isUp(): boolean {
    return this.link?.state === 'connected';
  }

  async run(): Promise<void> {
    const { signal } = this.stopping;
    while (!signal.aborted) {
      const startedAt = stopwatch();
      const error = await this.connect().catch((reason: Error) => reason);
      if (this.isUp) this.downSince = stopwatch();
      this.link = undefined;
      if (signal.aborted) return;
      this.onChange();
      if (stopwatch() - startedAt > LONGEST_RESYNC_MS) this.resyncMs = LONGEST_RETRY_MS;
      this.report(error);
      await realTimers.sleep(this.nextDelay(error), signal).catch(() => {});
    }
  }

  /** Nothing more of the primary's is applied after this. */
  stop(): void {
    this.stopping.abort();
  }

  private async connect(): Promise<never> {
    const { core } = this;
    const { signal } = this.stopping;
    // Not inside the command that asked for it.
    await Promise.resolve();
    // A socket never lets go of the signal that it was opened with, so each has its own.
    const attempt = new AbortController();
    const abort = () => attempt.abort();
    signal.throwIfAborted();
    // Only now, so that the transaction which REPLICAOF may have been part of is in the history.
    core.use(Replicas).history.stopRecording();
    signal.addEventListener('abort', abort);
    try {
      const timeout = Math.min(core.config.get(linkTimeout) * 1000, 2 ** 31 - 1);
      const socket = await openSocket({
        ...connectOptions(core, this.primary),
        timeout,
        signal: attempt.signal,
      });
      // Errors reach the link through its reads.
      socket.setTimeout(0).on('error', () => {});
      await this.onOpened?.(socket);
      this.link = new PrimaryLink(core, socket, signal);
      return await this.link.run(() => {
        this.failure = undefined;
        this.retryMs = FIRST_RETRY_MS;
        this.onChange();
      });
    } finally {
      signal.removeEventListener('abort', abort);
    }
  }

  /** A primary that stays away is logged once. */
  private report(error: NodeJS.ErrnoException): void {
    const { host, port } = this.primary;
    const failure = error.message || `${error.code}`;
    const level = failure === this.failure && !needsFullSync(error) ? 'verbose' : 'warning';
    this.core.log(level, `The link to the primary at ${host}:${port} is down: ${failure}`);
    this.failure = failure;
  }

  private nextDelay(error: Error): number {
    const { retryMs, resyncMs } = this;
    if (needsFullSync(error)) this.resyncMs = Math.min(resyncMs * 2, LONGEST_RESYNC_MS);
    else this.retryMs = Math.min(retryMs * 2, LONGEST_RETRY_MS);
    return needsFullSync(error) ? resyncMs : retryMs;
  }
}

function needsFullSync(error: Error): boolean {
  return error instanceof Divergence || error instanceof RdbError;
}
