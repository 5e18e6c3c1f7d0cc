import { lowerCase, type Slice } from '@russet/bytes/internals';

/** Knuth, Morris and Pratt's search, which reads each byte of a text once. */
export class Substring {
  private readonly pattern: Uint8Array;
  /** For each length of a partial match, the next shorter one that it ends with. */
  private readonly fallbacks: Int32Array;

  constructor(
    sought: Slice,
    private readonly ignoreCase: boolean,
  ) {
    this.pattern = ignoreCase ? sought.toBytes().map(lowerCase) : sought.view();
    this.fallbacks = new Int32Array(sought.length + 1);
    for (let i = 1; i < sought.length; i++)
      this.fallbacks[i + 1] = this.extend(this.fallbacks[i], this.pattern[i]);
  }

  isIn({ bytes, start, end }: Slice): boolean {
    const { length } = this.pattern;
    let matched = 0;
    for (let at = start; at < end && matched < length; at++)
      matched = this.extend(matched, this.ignoreCase ? lowerCase(bytes[at]) : bytes[at]);
    return matched === length;
  }

  private extend(matched: number, byte: number): number {
    while (matched > 0 && this.pattern[matched] !== byte) matched = this.fallbacks[matched];
    return this.pattern[matched] === byte ? matched + 1 : 0;
  }
}
