/*
 * An RDB file:
 *
 *     | REDIS and 4 digits of version | record ... | ff | CRC-64, from version 5 |
 *
 *     record:  | opcode | body |   or   | expiry? | idle time or frequency? | type | key: str | value |
 *
 *     len:  00llllll   or   01llllll llllllll   or   80 and a BE u32   or   81 and a BE u64
 *     str:  len and bytes;  c0, c1, c2 and a LE integer of 1, 2, 4 bytes;  c3, two lens and LZF data
 */

export const OLDEST_WRITTEN_VERSION = 9;
/** The version of Redis 8.8, and the one written by default. */
export const RDB_VERSION = 14;
const NEWEST_READ_VERSION = 15;
export const VALKEY_VERSION = 80;

export function isReadableVersion(version: number): boolean {
  return version <= NEWEST_READ_VERSION || version === VALKEY_VERSION;
}

export const LENGTH_14 = 0x40;
export const LENGTH_32 = 0x80;
export const LENGTH_64 = 0x81;
export const STRING_INT_8 = 0xc0;
export const STRING_LZF = 0xc3;

export enum Opcode {
  Template = 242,
  /** In Valkey's files, a slot import. */
  KeyMetadata = 243,
  SlotSize = 244,
  Function = 245,
  DraftFunction = 246,
  ModuleAux = 247,
  Idle = 248,
  Frequency = 249,
  Aux = 250,
  DatabaseSize = 251,
  ExpiryMs = 252,
  ExpirySeconds = 253,
  SelectDatabase = 254,
  End = 255,
}

/** The byte that says how a value is stored. A draft is a form that only pre-releases wrote. */
export enum RdbType {
  String = 0,
  List = 1,
  Set = 2,
  SortedSetTextScores = 3,
  Hash = 4,
  SortedSet = 5,
  DraftModule = 6,
  Module = 7,
  HashZipmap = 9,
  ListZiplist = 10,
  SetIntset = 11,
  SortedSetZiplist = 12,
  HashZiplist = 13,
  ListZiplists = 14,
  Stream = 15,
  HashListpack = 16,
  SortedSetListpack = 17,
  ListQuicklist = 18,
  StreamWithCounters = 19,
  SetListpack = 20,
  StreamWithActiveTimes = 21,
  /** Valkey has its own layout under this number. */
  DraftHashDeadlines = 22,
  DraftHashListpackEx = 23,
  HashDeadlines = 24,
  HashListpackEx = 25,
  StreamWithIdempotency = 26,
  StreamWithReleases = 27,
  Array = 28,
  HashOwnTemplateListpack = 29,
  HashTemplateListpack = 30,
  HashOwnTemplate = 31,
  HashTemplate = 32,
}

/** The kinds of quicklist node. */
export const PLAIN_NODE = 1;
export const PACKED_NODE = 2;
