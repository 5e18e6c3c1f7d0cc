import type { Random } from '@russet/bytes/internals';
import type { Entry, ReadonlyEntry } from './entry';

const SECONDS_MASK = 0xffffff;
const MINUTES_MASK = 0xffff;
const FIRST_FREQUENCY = 5;
const MAX_FREQUENCY = 255;

/**
 * Keeps each key's 24 access bits: the time of its last use in seconds, or under an LFU policy
 * 16 bits of minutes and a logarithmic counter that decays.
 */
export class AccessTracker {
  countsFrequency = false;
  /** False under an LRM policy, where only changes count. */
  countsReads = true;
  logFactor = 10;
  decayMinutes = 1;
  /** Set while a client that asked for NO-TOUCH runs a command. */
  isSuspended = false;
  private seconds = 0;
  private minutes = 0;

  constructor(private readonly random: Random) {}

  setTime(now: number): void {
    this.seconds = Math.floor(now / 1000) & SECONDS_MASK;
    this.minutes = Math.floor(now / 60_000) & MINUTES_MASK;
  }

  get initial(): number {
    return this.countsFrequency ? (this.minutes << 8) | FIRST_FREQUENCY : this.seconds;
  }

  touch(entry: Entry): void {
    if (this.isSuspended) return;
    if (this.countsFrequency) this.countUse(entry);
    else entry.access = this.seconds;
  }

  idleSeconds(entry: ReadonlyEntry): number {
    return (this.seconds - entry.access) & SECONDS_MASK;
  }

  setIdleSeconds(entry: Entry, seconds: number): void {
    entry.access = (this.seconds - Math.min(seconds, SECONDS_MASK)) & SECONDS_MASK;
  }

  frequency({ access }: ReadonlyEntry): number {
    const elapsed = (this.minutes - (access >> 8)) & MINUTES_MASK;
    const decay = this.decayMinutes === 0 ? 0 : Math.floor(elapsed / this.decayMinutes);
    return Math.max(0, (access & MAX_FREQUENCY) - decay);
  }

  setFrequency(entry: Entry, frequency: number): void {
    entry.access = (this.minutes << 8) | frequency;
  }

  private countUse(entry: Entry): void {
    const frequency = this.frequency(entry);
    const odds = Math.max(0, frequency - FIRST_FREQUENCY) * this.logFactor + 1;
    const rises = frequency < MAX_FREQUENCY && this.random.fraction() * odds < 1;
    this.setFrequency(entry, rises ? frequency + 1 : frequency);
  }
}
