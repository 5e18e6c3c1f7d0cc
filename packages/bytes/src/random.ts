/** A small seeded generator (sfc32). Not for secrets. */
export class Random {
  private readonly state = new Int32Array(4);

  constructor(seed: number = Math.random() * 2 ** 53) {
    this.state.set([0x9e3779b9, seed % 2 ** 32, seed / 2 ** 32, 1]);
    for (let i = 0; i < 12; i++) this.int32();
  }

  /** 32 random bits, signed. */
  int32(): number {
    const { state } = this;
    const b = state[1];
    const c = state[2];
    const result = (state[0] + b + state[3]++) | 0;
    state[0] = b ^ (b >>> 9);
    state[1] = c + (c << 3);
    state[2] = ((c << 21) | (c >>> 11)) + result;
    return result;
  }

  /** In [0, 1). */
  fraction(): number {
    return (this.int32() >>> 0) / 2 ** 32;
  }

  /** An integer in [0, bound). */
  below(bound: number): number {
    return Math.floor(this.fraction() * bound);
  }
}
