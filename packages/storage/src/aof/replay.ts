import type { Core, LoadReport } from '@russet/keyspace/host';
import { corruptTailLimit, loadsTruncated } from '../config/settings';
import { Files } from '../disk/files';
import type { OpenFile } from '../disk/open-file';
import { folderOf } from '../disk/paths';
import { Replacement } from '../disk/replacement';
import { chunksWithProgress, loading, loadRdbFile, readingFile } from '../saving/loading';
import { CommandReader, FormatError } from './command-reader';
import { CommandRunner, faultAt } from './command-runner';

interface Extent {
  start: number;
  /** Only the last file with anything in it may be cut. */
  isLast: boolean;
  /** No power cut can have touched what comes before. */
  syncedSize: number;
}

interface Ending {
  /** Of the last whole command or transaction. */
  offset: number;
  /** A power cut has left a gap there, and whole commands may follow it. */
  isGap: boolean;
}

/** Loads the files of an AOF in place of all that the engine holds. Returns the report of its RDB base, if it has one. */
export function replayFiles(core: Core, paths: string[], syncedSizes: number[] = []): LoadReport | undefined {
  return core.whileLoading(() => replayInOrder(core, paths, syncedSizes));
}

function replayInOrder(core: Core, paths: string[], syncedSizes: number[]): LoadReport | undefined {
  const sizes = paths.map((path) => readingFile(core, path, (file) => file.size));
  const magic = loading(paths[0], () => core.use(Files).textOf(paths[0], 5));
  let report: LoadReport | undefined;
  if (/^(REDIS|VALKE)/.test(magic)) report = loadRdbFile(core, paths[0], { keepExpired: true });
  else new CommandRunner(core, paths[0]).flush();
  for (const [index, path] of paths.entries()) {
    const extent = {
      start: index === 0 ? (report?.size ?? 0) : 0,
      isLast: sizes.slice(index + 1).every((size) => size === 0),
      syncedSize: syncedSizes[index] ?? Number.POSITIVE_INFINITY,
    };
    const { offset, isGap } = readingFile(core, path, (file) => new Replay(core, path, file, extent).play());
    if (isGap) keepTail(core, path, offset);
    if (offset < sizes[index]) cutTail(core, path, offset, sizes[index]);
  }
  return report;
}

function keepTail(core: Core, path: string, start: number): void {
  const files = core.use(Files);
  const kept = `${path}.cut-${core.now}`;
  Replacement.now(files, kept, (tail) => tail.copy(path, start));
  files.disk.syncFolder(folderOf(path));
  core.log(
    'warning',
    `${path} has a gap where it was not synced, as after a power cut. The rest is kept in ${kept}`,
  );
}

function cutTail(core: Core, path: string, end: number, size: number): void {
  core.use(Files).changing(path, (file) => {
    file.truncate(end);
    file.sync();
  });
  core.log('warning', `${path} had a torn tail: truncated it at offset ${end}, dropping ${size - end} bytes`);
}

/**
 * Runs the commands of one file. A transaction is read twice, first to see that its EXEC is there and then to
 * run it, so that it takes no memory however long it is.
 */
class Replay {
  private readonly runner: CommandRunner;
  private readonly reader: CommandReader;
  private readonly rereader = new CommandReader(0);
  /** The offset of a MULTI whose EXEC has not been met yet. */
  private openedAt: number | undefined = undefined;

  constructor(
    private readonly core: Core,
    private readonly path: string,
    private readonly file: OpenFile,
    private readonly extent: Extent,
  ) {
    this.runner = new CommandRunner(core, path);
    this.reader = new CommandReader(extent.start, this.runner.lookAhead);
  }

  /** Throws unless all that follows the ending may be cut off. */
  play(): Ending {
    const { core, file, reader } = this;
    const { start, isLast } = this.extent;
    try {
      let chunkStart = start;
      for (const chunk of chunksWithProgress(core, this.path, file, start)) {
        this.runner.batch(() => this.playChunk(chunk, chunkStart));
        chunkStart += chunk.length;
      }
      if (reader.endsWithWholeCommand(core.catalog))
        throw new FormatError('a length reaches past the end of the file');
    } catch (error) {
      if (!(error instanceof FormatError)) throw error;
      return this.endAtDamage(error);
    } finally {
      this.runner.reportUnlogged();
    }
    const offset = this.wholeEnd;
    if (offset === file.size || (isLast && core.config.get(loadsTruncated))) return { offset, isGap: false };
    const objection = isLast ? 'aof-load-truncated is no' : 'it is not the last file';
    throw faultAt(offset, `the file ends inside a command or transaction, and ${objection}`);
  }

  private get wholeEnd(): number {
    return this.openedAt ?? this.reader.offset;
  }

  private endAtDamage({ message }: FormatError): Ending {
    const { config } = this.core;
    const { isLast, syncedSize } = this.extent;
    const offset = this.wholeEnd;
    if (isLast && this.file.size - offset <= config.get(corruptTailLimit)) return { offset, isGap: false };
    if (isLast && offset >= syncedSize && config.get(loadsTruncated) && this.hasZeroFrom(this.reader.offset))
      return { offset, isGap: true };
    throw faultAt(this.reader.offset, `the file is damaged: ${message}`);
  }

  /** What never reached the disk reads as zeros. */
  private hasZeroFrom(offset: number): boolean {
    for (const chunk of this.file.chunks(offset)) if (chunk.includes(0)) return true;
    return false;
  }

  private playChunk(chunk: Uint8Array, chunkStart: number): void {
    const { reader, runner } = this;
    reader.feed(chunk);
    for (let args = reader.next(); args !== undefined; args = reader.next()) {
      const { openedAt } = this;
      const { offset } = reader;
      if (openedAt === undefined) {
        if (args[0].is('multi')) this.openedAt = offset;
        else runner.run(args, offset);
      } else if (args[0].is('exec')) {
        const isAtHand = openedAt >= chunkStart;
        this.runTransaction(
          openedAt,
          isAtHand
            ? [chunk.subarray(openedAt - chunkStart, offset - chunkStart)]
            : this.file.chunks(openedAt, offset),
        );
        this.openedAt = undefined;
      } else {
        runner.resolve(args, offset);
      }
    }
  }

  /** The chunks hold its MULTI and its commands. */
  private runTransaction(start: number, chunks: Iterable<Uint8Array>): void {
    const { rereader } = this;
    rereader.moveTo(start);
    for (const chunk of chunks) {
      rereader.feed(chunk);
      for (let args = rereader.next(); args !== undefined; args = rereader.next())
        if (rereader.offset > start) this.runner.run(args, rereader.offset);
    }
  }
}
