import { Slice } from '@russet/bytes';
import type { Files } from '../disk/files';
import type { Part } from './manifest';

const LINE_LENGTH = 40;

/**
 * How much of the last increment is known to be on the disk. Zeros after that point are what a power cut leaves;
 * before it, they are damage. The mark is overwritten in place and never synced, since an old one is still true.
 * Its line, `seq 2 size 4096`, is there twice, which shows if it is torn.
 */
export class SyncedMark {
  constructor(
    private readonly files: Files,
    private readonly path: string,
  ) {}

  /** With no mark, as in Redis's folders, nothing can be put down to a power cut. */
  sizeOf({ sequence, type }: Part): number {
    if (type !== 'i' || !this.files.exists(this.path)) return Number.POSITIVE_INFINITY;
    const [, , marked, size] = /^(seq (\d+) size (\d+) *\n)\1$/.exec(this.files.textOf(this.path)) ?? [];
    return Number(marked) === sequence ? Number(size) : 0;
  }

  /** The caller then syncs the folder. */
  create(): void {
    if (!this.files.exists(this.path)) this.files.open(this.path).close();
  }

  /** Before an increment of this size is added to, since someone may have cut it short. */
  limit(part: Part, size: number): void {
    if (this.sizeOf(part) > size) this.set(part, 0);
  }

  set({ sequence }: Part, size: number): void {
    const line = `${`seq ${sequence} size ${size}`.padEnd(LINE_LENGTH)}\n`;
    try {
      this.files.changing(this.path, (file) => file.write(Slice.fromLatin1(line + line).view(), 0));
    } catch {
      // The old mark stands, and the AOF's own writes report what is wrong with the disk.
    }
  }
}
