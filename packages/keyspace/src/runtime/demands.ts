/** What features can ask of the core. Each speaks for itself, so none can undo what another still needs. */
export interface Demand {
  /** A replica hides expired keys, and waits for its primary to delete them. */
  isReplica: boolean;
  /** Keys belong to hash slots, and there is only database 0. */
  isCluster: boolean;
  /** No key is expired or evicted. */
  areWritesPaused: boolean;
  /** A new client must authenticate. */
  requiresPassword: boolean;
  keepsHistograms: boolean;
  /** The `EventClass` bits that somebody may be subscribed to. */
  wantedEvents: number;
  /** `commandSlow` is emitted from this duration up. */
  slowMicroseconds: number;
}

export class Demands {
  /** All of them together. */
  met: Readonly<Demand> = combine([]);
  private readonly byOwner = new Map<object, Partial<Demand>>();

  /** Replaces what `owner`, a feature's state or setting, has asked for so far. */
  set(owner: object, demand: Partial<Demand>): void {
    this.met = combine([...this.byOwner.set(owner, demand).values()]);
  }
}

function combine(demands: Partial<Demand>[]): Demand {
  return {
    isReplica: demands.some((each) => each.isReplica),
    isCluster: demands.some((each) => each.isCluster),
    areWritesPaused: demands.some((each) => each.areWritesPaused),
    requiresPassword: demands.some((each) => each.requiresPassword),
    keepsHistograms: demands.some((each) => each.keepsHistograms),
    wantedEvents: demands.reduce((bits, each) => bits | (each.wantedEvents ?? 0), 0),
    slowMicroseconds: Math.min(...demands.map((each) => each.slowMicroseconds ?? Number.POSITIVE_INFINITY)),
  };
}
