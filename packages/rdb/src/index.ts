export { locate, quote, RdbError, type RdbErrorCode } from './errors';
export { OLDEST_WRITTEN_VERSION, RDB_VERSION, RdbType, VALKEY_VERSION } from './format';
export { type LazyData, type StreamData, toData, toLazyData, type ValueData } from './load/plain-data';
export { toCell, ValueLoader } from './load/value-loader';
export {
  type ImageWriter,
  type ModuleImage,
  type ModuleReader,
  type ModuleValue,
  type ModuleWriter,
  readModuleValue,
} from './module-items';
export {
  dump,
  dumpFunctions,
  type Payload,
  PayloadReader,
  PayloadWriter,
  readDump,
  readFunctionDump,
} from './payload';
export { arrayElements, type StoredArray } from './read/array';
export type { ModuleId } from './read/module';
export { type ModuleItem, moduleItems } from './read/module-walk';
export { RdbReader, type ReaderOptions, readRdb, readRdbStream } from './read/reader';
export type { KeyAttributes, KeyRecord, RdbRecord } from './read/records';
export { type Meter, Skimmer } from './read/skim';
export { StoredCursor } from './read/stored-cursor';
export type { PartFormat, StoredTypeName, StoredValue } from './read/stored-value';
export { eachStreamNode, type StoredStream, streamNodesOf } from './read/stream';
export type { LongString } from './write/backlog';
export type { Sink } from './write/output';
export type { WriterOptions } from './write/value-writer';
export { type KeyEntry, RdbWriter } from './write/writer';
