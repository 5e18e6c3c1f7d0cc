const MAX_DELAY = 2 ** 31 - 1;

export interface Alarm {
  readonly time: number;
  readonly ring: () => void;
  timer?: ReturnType<typeof setTimeout>;
}

/** An engine's time, in Unix milliseconds. It drives TTLs, TIME, stream IDs, idle times and blocking timeouts. */
export class Clock {
  private offset = 0;
  private frozenAt: number | undefined = undefined;
  private readonly alarms = new Set<Alarm>();

  constructor(
    private readonly source: () => number = () => Date.now(),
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

  /** @internal Calls `ring` once this clock reaches `time`. */
  setAlarm(time: number, ring: () => void): Alarm {
    const alarm = { time, ring };
    this.alarms.add(alarm);
    this.arm(alarm);
    return alarm;
  }

  /** @internal */
  cancelAlarm(alarm: Alarm | undefined): void {
    if (alarm === undefined) return;
    clearTimeout(alarm.timer);
    this.alarms.delete(alarm);
  }

  /** @internal */
  cancelAlarms(): void {
    for (const alarm of this.alarms) this.cancelAlarm(alarm);
  }

  private move(time: number, isFrozen: boolean): void {
    if (!(time >= 0 && time <= Number.MAX_SAFE_INTEGER))
      throw new RangeError(`Not a time in milliseconds: ${time}`);
    this.offset = Math.floor(time) - Math.floor(this.source());
    this.frozenAt = isFrozen ? Math.floor(time) : undefined;
    for (const alarm of [...this.alarms].sort((a, b) => a.time - b.time)) this.ringIfDue(alarm);
    this.onMoved();
  }

  private arm(alarm: Alarm): void {
    clearTimeout(alarm.timer);
    if (this.isFrozen) return;
    alarm.timer = setTimeout(
      () => this.ringIfDue(alarm),
      Math.max(0, Math.min(alarm.time - this.now(), MAX_DELAY)),
    );
  }

  private ringIfDue(alarm: Alarm): void {
    if (!this.alarms.has(alarm)) return;
    if (alarm.time > this.now()) {
      this.arm(alarm);
    } else {
      this.cancelAlarm(alarm);
      alarm.ring();
    }
  }
}
