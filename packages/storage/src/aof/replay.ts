import { Slice } from '@russet/bytes';
import {
  Client,
  type Command,
  type Core,
  copyArguments,
  execute,
  Flag,
  type LoadReport,
} from '@russet/keyspace/host';
import { quote } from '@russet/rdb';
import { corruptTailLimit, loadsTruncated } from '../config/settings';
import { Files } from '../disk/files';
import { chunksWithProgress, loading, loadRdbFile, readingFile } from '../saving/loading';
import { CommandReader, FormatError } from './command-reader';

const ERROR_MARKER = 45;
const FLUSHES = [['flushall'], ['function', 'flush']];

interface Queued {
  args: Slice[];
  offset: number;
}

/** Loads the files of an AOF in place of all that the engine holds. Returns the report of its RDB base, if it has one. */
export function replayFiles(core: Core, paths: string[]): LoadReport | undefined {
  return core.whileLoading(() => replayInOrder(core, paths));
}

function replayInOrder(core: Core, paths: string[]): LoadReport | undefined {
  const sizes = paths.map((path) => readingFile(core, path, (file) => file.size));
  let report: LoadReport | undefined;
  if (/^(REDIS|VALKE)/.test(loading(paths[0], () => core.use(Files).textOf(paths[0], 5))))
    report = loadRdbFile(core, paths[0], { keepExpired: true });
  else new Replay(core).flush();
  for (const [index, path] of paths.entries()) {
    const isLast = sizes.slice(index + 1).every((size) => size === 0);
    const start = index === 0 ? (report?.size ?? 0) : 0;
    const end = readingFile(core, path, (file) =>
      new Replay(core).play(chunksWithProgress(core, path, file, start), {
        start,
        size: sizes[index],
        isLast,
      }),
    );
    if (end < sizes[index]) cutTail(core, path, end, sizes[index]);
  }
  return report;
}

function cutTail(core: Core, path: string, end: number, size: number): void {
  core.use(Files).changing(path, (file) => {
    file.truncate(end);
    file.sync();
  });
  core.log('warning', `${path} had a torn tail: truncated it at offset ${end}, dropping ${size - end} bytes`);
}

function faultAt(offset: number, cause: string): Error {
  return new Error(`${cause} (offset ${offset})`);
}

/** Runs the commands of one file. They reach neither the feed nor the statistics. */
class Replay {
  private readonly client: Client;
  /** The commands since MULTI, which run only once EXEC shows that none is missing. */
  private queue: Queued[] | undefined = undefined;
  private queueOffset = 0;

  constructor(private readonly core: Core) {
    this.client = new Client(core, 'aof');
  }

  flush(): void {
    for (const words of FLUSHES) this.run(words.map(Slice.fromLatin1), 0);
  }

  /** Returns where the last whole command or transaction ends. Throws unless what follows may be cut off. */
  play(
    chunks: Iterable<Uint8Array>,
    { start, size, isLast }: { start: number; size: number; isLast: boolean },
  ): number {
    const { config, catalog } = this.core;
    const reader = new CommandReader(start);
    const wholeEnd = () => (this.queue === undefined ? reader.offset : this.queueOffset);
    try {
      for (const chunk of chunks) this.playChunk(reader, chunk);
      if (reader.endsWithWholeCommand(catalog))
        throw new FormatError('a length reaches past the end of the file');
    } catch (error) {
      if (!(error instanceof FormatError)) throw error;
      if (isLast && size - wholeEnd() <= config.get(corruptTailLimit)) return wholeEnd();
      throw faultAt(reader.offset, `the file is damaged: ${error.message}`);
    }
    if (wholeEnd() === size || (isLast && config.get(loadsTruncated))) return wholeEnd();
    const objection = isLast ? 'aof-load-truncated is no' : 'it is not the last file';
    throw faultAt(wholeEnd(), `the file ends inside a command or transaction, and ${objection}`);
  }

  private playChunk(reader: CommandReader, chunk: Uint8Array): void {
    reader.feed(chunk);
    this.client.markActive();
    this.core.beginUnit();
    try {
      for (let args = reader.next(); args !== undefined; args = reader.next()) this.take(args, reader.offset);
    } finally {
      this.core.endUnit();
    }
  }

  private take(args: Slice[], offset: number): void {
    const { queue } = this;
    if (queue === undefined && args[0].is('multi')) {
      this.queue = [];
      this.queueOffset = offset;
    } else if (queue === undefined) {
      this.run(args, offset);
    } else if (args[0].is('exec')) {
      this.queue = undefined;
      for (const queued of queue) this.run(queued.args, queued.offset);
    } else {
      this.resolve(args, offset);
      queue.push({ args: copyArguments(args), offset });
    }
  }

  private resolve(args: Slice[], offset: number): Command {
    const command = this.core.catalog.resolve(args);
    if (command === undefined) throw commandFault(args, offset, 'is unknown');
    if (!command.acceptsCount(args.length))
      throw commandFault(args, offset, 'has the wrong number of arguments');
    const changesData = command.is(Flag.Write | Flag.MayReplicate) || command.group === 'scripting';
    if (changesData || command.name === 'select' || command.name === 'ping') return command;
    throw commandFault(args, offset, 'does not belong here');
  }

  private run(args: Slice[], offset: number): void {
    const { client } = this;
    const { reply } = client;
    execute(client, this.resolve(args, offset), args);
    if (reply.length > 0 && reply.bytes[0] === ERROR_MARKER)
      throw commandFault(args, offset, `failed: ${quote(new Slice(reply.bytes, 1, reply.length - 2))}`);
    reply.clear();
  }
}

function commandFault(args: Slice[], offset: number, complaint: string): Error {
  return faultAt(offset, `the command ${args.slice(0, 2).map(quote).join(' ')} ${complaint}`);
}
