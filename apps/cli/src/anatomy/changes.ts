// Telling what changed in a long sequence. Each element is remembered as a print: a hash of what it holds.
import { Slice } from '@russet/bytes';
import { hashBytes } from '@russet/containers/internals';
import { diffArrays } from 'diff';

/** Beyond this many scattered edits, an element is simply looked for among the old ones. */
const MAX_EDITS = 64;
const NOTHING = new Slice();
const doubles = new Float64Array(1);
const words = new Int32Array(doubles.buffer);

/** Whatever the seed, the dict's hash is the same for a few texts of different lengths, such as 21111 and 111111. */
function hashWithLength(text: Slice, seed: number): number {
  return hashBytes(text, seed ^ Math.imul(text.length, 0x85ebca6b));
}

/** 53 bits. The low 32 are the hash that a dict with this `seed` gives to `name`. */
export function printOf(name: Slice, value = NOTHING, number = 0, seed = 1): number {
  doubles[0] = number;
  const contents = hashWithLength(value, hashWithLength(name, Math.imul(words[0], 0x9e3779b1) ^ words[1]));
  return (contents >>> 11) * 2 ** 32 + (hashBytes(name, seed) >>> 0);
}

/** Elements that follow one another both before and after. */
interface Run {
  from: number;
  to: number;
  count: number;
}

/** Which elements of a sequence are those that it had before, wherever they have moved. */
export class Alignment {
  /** The last new element, or else where one went missing. Undefined if nothing changed. */
  readonly position: number | undefined;
  private readonly runs: Run[];
  private readonly isExact: boolean = true;

  /** Among equal neighbours, the change is taken to be at the end, or with `isAtHead` at the start. */
  constructor(
    private readonly before: number[],
    private readonly after: number[],
    isAtHead = false,
  ) {
    const shorter = Math.min(before.length, after.length);
    let [head, tail] = [0, 0];
    const growTail = () => {
      while (head + tail < shorter && before[before.length - 1 - tail] === after[after.length - 1 - tail])
        tail++;
    };
    if (isAtHead) growTail();
    while (head + tail < shorter && before[head] === after[head]) head++;
    growTail();
    const [oldEnd, newEnd] = [before.length - tail, after.length - tail];
    this.runs = [
      { from: 0, to: 0, count: head },
      { from: oldEnd, to: newEnd, count: tail },
    ];
    if (head === oldEnd && head === newEnd) return;
    this.position = head === oldEnd && !isAtHead ? newEnd - 1 : head;
    if (head === oldEnd || head === newEnd) return;

    const edits = diffArrays(before.slice(head, oldEnd), after.slice(head, newEnd), {
      maxEditLength: MAX_EDITS,
    });
    this.isExact = edits !== undefined;
    let [from, to] = [head, head];
    for (const { added, removed, count } of edits ?? []) {
      if (!added && !removed) this.runs.push({ from, to, count });
      if (!added) from += count;
      if (!removed) to += count;
      if (added) this.position = to - 1;
    }
  }

  /** The position that an element had. Undefined if it is new. */
  originOf(position: number): number | undefined {
    const run = this.runs.find(({ to, count }) => position >= to && position < to + count);
    if (run) return run.from + position - run.to;
    const origin = this.isExact ? -1 : this.before.indexOf(this.after[position]);
    return origin < 0 ? undefined : origin;
  }

  isNew(position: number): boolean {
    return this.originOf(position) === undefined;
  }
}

export function alignmentOf(
  change: Record<'before' | 'after', { prints: number[] }> | undefined,
  isAtHead = false,
): Alignment | undefined {
  return change && new Alignment(change.before.prints, change.after.prints, isAtHead);
}

/** The first offset at which they differ or one ends. Undefined if they are equal. */
export function firstDifference(before: Uint8Array, after: Uint8Array): number | undefined {
  const shorter = Math.min(before.length, after.length);
  let at = 0;
  while (at < shorter && before[at] === after[at]) at++;
  return at === shorter && before.length === after.length ? undefined : at;
}
