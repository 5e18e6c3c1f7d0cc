import type { Engine } from '@russet/keyspace';
import { RdbError } from '@russet/rdb';
import { formatCount } from '../../common/text';
import { DumpFile } from '../dump/dump-file';
import { chunksOf, type Job, type Origin, WHOLE_FILE_BYTES } from '../dump/origin';
import { UNCHECKED_END } from '../dump/splice';
import { load, UnreadKeys } from '../dump/unread-keys';
import { pageEngine } from './connection';

/** LZF can hide far more than the size of a file suggests. */
const WHOLE_MEMORY_BYTES = 128 * 2 ** 20;
const LEAST_DATABASES = 16;
const MOST_DATABASES = 65_536;

export interface Dump {
  file: DumpFile;
  engine: Engine;
  /** What the engine does not hold, if anything. */
  unread: UnreadKeys | undefined;
}

/** Gives what `fill` makes of a new engine, which is closed if that fails. */
async function withEngine(
  file: DumpFile,
  fill: (engine: Engine) => Promise<UnreadKeys | undefined>,
): Promise<Dump> {
  const { keysByDatabase, savedAt } = file.summary;
  const databases = [...keysByDatabase.keys()].reduce((most, db) => Math.max(most, db + 1), LEAST_DATABASES);
  if (databases > MOST_DATABASES)
    throw new Error(
      `it has keys in database ${databases - 1}, and an engine has at most ${formatCount(MOST_DATABASES)}`,
    );
  const engine = pageEngine({ config: { databases } });
  // Or an old file would lose its keys as it loaded.
  engine.clock.freeze(savedAt);
  try {
    return { file, engine, unread: await fill(engine) };
  } catch (error) {
    engine.close();
    throw error;
  }
}

function whole(job: Job, file: DumpFile): Promise<Dump> {
  return withEngine(file, ({ core }) => load(core, chunksOf(job, file.origin)).then(() => undefined));
}

function withoutForeign(job: Job, file: DumpFile): Promise<Dump> {
  return withEngine(file, async ({ core }) => {
    const types = file.summary.survey.total.bytesByType.keys();
    const [held, foreign] = await file.divide(
      job,
      [...types].filter((type) => core.catalog.types.named(type)),
    );
    await load(core, chunksOf(job, held));
    return new UnreadKeys(await DumpFile.open(job, foreign), core, true);
  });
}

function keyByKey(file: DumpFile): Promise<Dump> {
  return withEngine(file, async ({ core }) => {
    await load(core, file.summary.preamble, file.summary.functions, UNCHECKED_END);
    return new UnreadKeys(file, core, false);
  });
}

/** Tries another way if the first meets sound data that the engine cannot hold. */
function orElse(next: () => Promise<Dump>): (error: unknown) => Promise<Dump> {
  return (error) =>
    error instanceof RdbError && error.code === 'unsupported' ? next() : Promise.reject(error);
}

/** Reads a file through, and gives an engine all of a small one, or none of the keys of a large one. */
export async function openDump(job: Job, origin: Origin): Promise<Dump> {
  const isSmall = origin.size <= WHOLE_FILE_BYTES;
  const copy = [];
  // A server may replace its dump at any time, so a small one is kept.
  if (isSmall) for await (const chunk of chunksOf(job, origin)) copy.push(new Blob([chunk]));
  const file = await DumpFile.open(job, isSmall ? new Blob(copy) : origin);
  try {
    if (!isSmall || file.summary.survey.total.memoryBytes > WHOLE_MEMORY_BYTES) return await keyByKey(file);
    return await whole(job, file)
      .catch(orElse(() => withoutForeign(job, file)))
      .catch(orElse(() => keyByKey(file)));
  } catch (error) {
    file.close();
    throw error;
  }
}
