import { dateNow, isDateFake } from './date';
import { type Cancel, realTimers } from './timers';

/** Nothing tells of a jump in the source of time, so while an alarm is set it is read this often. */
const WATCH_MS = 50;
const FAKE_WATCH_MS = 2;
/** Most alarms are cancelled long before their time, so one gets a timer of its own only when it is this near. */
const NEAR_MS = 2 * WATCH_MS;

export interface Alarm {
  time: number;
  /** How far off it was when set. However far the clock goes back, it is never further. */
  readonly delay: number;
  readonly ring: () => void;
  cancelTimer: Cancel | undefined;
}

/** An engine's time, in Unix milliseconds. It drives TTLs, TIME, stream IDs, idle times and blocking timeouts. */
export class Clock {
  private offset = 0;
  private frozenAt: number | undefined = undefined;
  private readonly alarms = new Set<Alarm>();
  private cancelWatch: Cancel | undefined = undefined;
  private caughtUpTo: number | undefined = undefined;
  /** The clocks that move with it, itself included. */
  private linked: readonly Clock[] = [this];

  constructor(
    private readonly source: () => number = dateNow,
    private readonly onMoved: () => void = () => {},
  ) {}

  now(): number {
    return this.frozenAt ?? Math.floor(this.source()) + this.offset;
  }

  get isFrozen(): boolean {
    return this.frozenAt !== undefined;
  }

  /** Stops the clock, at `time` if given. */
  freeze(time: number | Date = this.now()): void {
    this.move(Number(time), true);
  }

  /** Lets a frozen clock run on from where it is. */
  resume(): void {
    this.move(this.now(), false);
  }

  /** Jumps to a time. Whatever is then due has happened when this returns. */
  set(time: number | Date): void {
    this.move(Number(time), this.isFrozen);
  }

  advance(milliseconds: number): void {
    this.set(this.now() + milliseconds);
  }

  /** Undoes every move and freeze, so that it tells the time of its source again. */
  reset(): void {
    this.adjust(0, undefined);
  }

  /** @internal From now on these clocks, which have one source and have not been moved, move as one. */
  static link(clocks: readonly Clock[]): void {
    for (const clock of clocks) clock.linked = clocks;
  }

  /** @internal Before commands run: what a test runner's advance has made due must happen first. */
  catchUp(): void {
    if (isDateFake() && this.now() !== this.caughtUpTo) this.settle();
  }

  /** @internal Calls `ring` once this clock reaches `time`. */
  setAlarm(time: number, ring: () => void): Alarm {
    const now = this.now();
    const alarm: Alarm = { time, delay: time - now, ring, cancelTimer: undefined };
    this.alarms.add(alarm);
    this.arm(alarm, now);
    return alarm;
  }

  /** @internal */
  cancelAlarm(alarm: Alarm | undefined): void {
    if (alarm === undefined) return;
    alarm.cancelTimer?.();
    this.alarms.delete(alarm);
    if (this.alarms.size > 0) return;
    this.cancelWatch?.();
    this.cancelWatch = undefined;
  }

  /** @internal */
  cancelAlarms(): void {
    for (const alarm of this.alarms) this.cancelAlarm(alarm);
  }

  private move(time: number, isFrozen: boolean): void {
    if (!(time >= 0 && time <= Number.MAX_SAFE_INTEGER))
      throw new RangeError(`Not a time in milliseconds: ${time}`);
    this.adjust(Math.floor(time) - Math.floor(this.source()), isFrozen ? Math.floor(time) : undefined);
  }

  private adjust(offset: number, frozenAt: number | undefined): void {
    for (const clock of this.linked) {
      clock.offset = offset;
      clock.frozenAt = frozenAt;
    }
    for (const clock of this.linked) clock.settle();
  }

  private settle(): void {
    this.caughtUpTo = this.now();
    for (const alarm of [...this.alarms].sort((a, b) => a.time - b.time)) this.ringIfDue(alarm);
    this.onMoved();
  }

  private arm(alarm: Alarm, now: number): void {
    alarm.cancelTimer?.();
    alarm.cancelTimer = undefined;
    alarm.time = Math.min(alarm.time, now + alarm.delay);
    if (this.isFrozen) return;
    if (alarm.time <= now + NEAR_MS)
      alarm.cancelTimer = realTimers.after(Math.max(0, alarm.time - now), () => this.ringIfDue(alarm));
    this.watch();
  }

  private watch(): void {
    if (this.alarms.size === 0 || this.isFrozen) return;
    this.cancelWatch ??= realTimers.after(isDateFake() ? FAKE_WATCH_MS : WATCH_MS, () => {
      this.cancelWatch = undefined;
      this.catchUp();
      const now = this.now();
      for (const alarm of this.alarms)
        if (alarm.time <= now + NEAR_MS || alarm.time > now + alarm.delay) this.ringIfDue(alarm);
      this.watch();
    });
  }

  private ringIfDue(alarm: Alarm): void {
    if (!this.alarms.has(alarm)) return;
    const now = this.now();
    if (alarm.time > now) {
      this.arm(alarm, now);
    } else {
      this.cancelAlarm(alarm);
      alarm.ring();
    }
  }
}
