import type { Slice } from '@russet/bytes';
import { PayloadWriter, RdbError, type WriterOptions } from '@russet/rdb';
import type { ReadonlyEntry } from '../../data/entry';
import { failure } from '../../errors';
import type { Core } from '../../runtime/core';
import { rdbOptions } from './settings';

/** An engine's writer of payloads, made again when the settings change. */
class Payloads {
  private options: WriterOptions = {};
  private writer: PayloadWriter | undefined = undefined;

  writerFor(options: WriterOptions): PayloadWriter {
    const isSame =
      options.version === this.options.version && options.compression === this.options.compression;
    if (this.writer === undefined || !isSame) this.writer = new PayloadWriter(options);
    this.options = options;
    return this.writer;
  }
}

/** As `payloadOf`, but valid only until the engine's next payload. */
export function peekPayload(core: Core, entry: ReadonlyEntry): Slice {
  return written(core.reuse(Payloads).writerFor(rdbOptions(core)), entry);
}

/** For a key that moves together with those that it names, as a time series names its compactions. */
export function linkedPayloadOf(core: Core, entry: ReadonlyEntry): Slice {
  return written(new PayloadWriter(rdbOptions(core), false), entry);
}

function written(writer: PayloadWriter, entry: ReadonlyEntry): Slice {
  try {
    return writer.value(entry);
  } catch (error) {
    throw error instanceof RdbError ? failure(error.reason) : error;
  }
}

/** A key's DUMP payload. Throws `CommandError` if `rdb-version` cannot hold the value. */
export function payloadOf(core: Core, entry: ReadonlyEntry): Slice {
  return peekPayload(core, entry).clone();
}
