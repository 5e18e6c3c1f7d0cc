// What may be done with a value that must not change.

import type { SparseArray } from './array/sparse-array';
import type { Cell, LargeValue } from './cell';
import type { Hash } from './hash/hash';
import type { List } from './list/list';
import type { MemberSet } from './set/member-set';
import type { Ranking } from './sorted-set/ranking';
import type { SortedSet } from './sorted-set/sorted-set';
import type { StreamEntries } from './stream/entries';
import type { ConsumerGroup } from './stream/group';
import type { Idempotency } from './stream/idempotency';
import type { PendingList } from './stream/pending';
import type { Stream } from './stream/stream';

type Reading<Value, Members extends keyof Value> = Readonly<Pick<Value, Members>>;

export interface ReadonlyCell extends Reading<Cell, 'context' | 'encoding' | 'bytes' | 'start' | 'end'> {
  readonly object: Reading<LargeValue, 'table' | 'memoryUsage' | 'clone'> | undefined;
}

/** Bytes can be copied from anywhere, but an object can be taken over only from a cell that may change. */
export type StoredCell = Omit<ReadonlyCell, 'object'> & Pick<Cell, 'object'>;

export function isFlat(cell: ReadonlyCell): cell is StoredCell {
  return cell.object === undefined;
}

interface InCell {
  readonly cell: ReadonlyCell;
}

export interface ReadonlyHash
  extends InCell,
    Reading<
      Hash,
      'size' | 'cursor' | 'read' | 'has' | 'earliestDeadline' | 'deadlineOf' | 'countDueBefore' | 'describe'
    > {}

export interface ReadonlyList extends InCell, Reading<List, 'length' | 'seek' | 'resolve' | 'describe'> {}

export interface ReadonlyMemberSet
  extends InCell,
    Reading<MemberSet, 'size' | 'cursor' | 'has' | 'describe'> {}

export type ReadonlyRanking = Omit<Ranking, 'insert' | 'rescore' | 'remove' | 'removeRanks'>;

export interface ReadonlySortedSet
  extends InCell,
    Reading<SortedSet, 'size' | 'encoding' | 'cursor' | 'has' | 'score' | 'rank' | 'describe'> {
  readonly ranking: ReadonlyRanking;
}

export interface ReadonlyConsumerGroup
  extends Reading<ConsumerGroup, 'label' | 'lastId' | 'entriesRead' | 'lag' | 'consumers'> {
  readonly pending: Reading<
    PendingList,
    'size' | 'releasedCount' | 'readId' | 'deliveredAt' | 'deliveries' | 'owner' | 'idRange' | 'inIdOrder'
  >;
}

export interface ReadonlyStream
  extends Reading<Stream, 'length' | 'firstId' | 'lastId' | 'maxDeletedId' | 'entriesAdded' | 'describe'> {
  readonly entries: Reading<StreamEntries, 'nodes' | 'has' | 'edgeId'>;
  readonly idempotency: Reading<
    Idempotency,
    'durationSeconds' | 'maxSize' | 'added' | 'duplicates' | 'keyCount' | 'producers'
  >;
  readonly groupsByName: { readonly size: number } | undefined;
  readonly groups: readonly ReadonlyConsumerGroup[];
  group(...name: Parameters<Stream['group']>): ReadonlyConsumerGroup | undefined;
}

export interface ReadonlySparseArray
  extends Reading<SparseArray, 'size' | 'length' | 'nextIndex' | 'holds' | 'describe'> {
  readonly directory: ReadonlyDirectory;
}

export type ReadonlyDirectory = Readonly<
  Omit<SparseArray['directory'], 'current' | 'add' | 'reshape' | 'remove' | 'compact' | 'free'>
>;
