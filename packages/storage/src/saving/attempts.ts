import type { Core } from '@russet/keyspace/host';

const FIRST_RETRY_MS = 5000;

/** How one kind of save has gone, for INFO and for pacing retries. */
export class Attempts {
  count = 0;
  consecutiveFailures = 0;
  lastSeconds = -1;
  private startedAt: number | undefined = undefined;
  private endedAt = 0;

  constructor(private readonly core: Core) {
    core.hooks.statsReset.listen(() => {
      this.count = 0;
    });
  }

  get isRunning(): boolean {
    return this.startedAt !== undefined;
  }

  get status(): string {
    return this.consecutiveFailures === 0 ? 'ok' : 'err';
  }

  get runningSeconds(): number {
    return this.startedAt === undefined ? -1 : Math.floor((this.core.clock.now() - this.startedAt) / 1000);
  }

  /** The pause after a failure doubles with each further one, up to `maxDoublings` times. */
  mayRetry(maxDoublings = 0): boolean {
    const pause = FIRST_RETRY_MS * 2 ** Math.min(this.consecutiveFailures - 1, maxDoublings);
    return this.consecutiveFailures === 0 || Math.abs(this.core.clock.now() - this.endedAt) >= pause;
  }

  begin(): void {
    this.count++;
    this.startedAt = this.core.clock.now();
  }

  end(outcome: 'done' | 'failed' | 'cancelled'): void {
    if (this.isRunning) this.lastSeconds = this.runningSeconds;
    this.startedAt = undefined;
    this.endedAt = this.core.clock.now();
    if (outcome === 'done') this.consecutiveFailures = 0;
    if (outcome === 'failed') this.consecutiveFailures++;
  }
}
