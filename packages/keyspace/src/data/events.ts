/** The classes of keyspace notification. */
export enum EventClass {
  Generic = 1 << 0,
  String = 1 << 1,
  List = 1 << 2,
  Set = 1 << 3,
  Hash = 1 << 4,
  SortedSet = 1 << 5,
  Expired = 1 << 6,
  Evicted = 1 << 7,
  Stream = 1 << 8,
  Module = 1 << 9,
  Array = 1 << 10,
  KeyMiss = 1 << 11,
  New = 1 << 12,
  Overwritten = 1 << 13,
  TypeChanged = 1 << 14,
}
