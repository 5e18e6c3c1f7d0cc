import { Slice } from '@russet/bytes';
import { sharesObject } from '../cell';
import type { EntryTable } from '../dict';
import type { ReadonlyMemberSet, ReadonlyRanking, ReadonlySortedSet } from '../views';
import { NOWHERE, type Place } from './ranking';

/** In a plain set every score is 1. The same value may be given twice, even through two wrappers. */
export interface Operand {
  set: ReadonlySortedSet | ReadonlyMemberSet;
  weight: number;
}

function rankingOf(set: Operand['set']): ReadonlyRanking | undefined {
  return 'ranking' in set ? set.ranking : undefined;
}

/** Visits an operand's members: those of a sorted set in order, which leaves a later sort little to do. */
export class Walk {
  member = new Slice();
  /** In a sorted set. */
  place: Place = NOWHERE;
  private upcoming: Place = NOWHERE;
  private readonly ranking: ReadonlyRanking | undefined;

  constructor(private readonly set: Operand['set']) {
    this.ranking = rankingOf(set);
    if (this.ranking === undefined) set.cursor.rewind();
    else if (set.size > 0) this.upcoming = this.ranking.placeAt(0);
  }

  get score(): number {
    return this.ranking === undefined ? 1 : this.ranking.scoreAt(this.place);
  }

  next(): boolean {
    const { ranking, upcoming } = this;
    if (ranking === undefined) {
      const { cursor } = this.set;
      if (!cursor.next()) return false;
      this.member = cursor.member;
      return true;
    }
    if (upcoming === NOWHERE) return false;
    this.place = upcoming;
    this.member = ranking.memberAt(upcoming);
    this.upcoming = ranking.step(upcoming, false);
    return true;
  }
}

/** Looks in one operand for the members of another, which is being walked. */
export class Probe {
  readonly weight: number;
  private readonly set: Operand['set'];
  private readonly ranking: ReadonlyRanking | undefined;
  private readonly isWalked: boolean;
  private readonly table: EntryTable | undefined;
  /** The walked skiplist's dict, if the hashes in its nodes serve for `table` too. */
  private readonly hashes: EntryTable | undefined;
  private place: Place = NOWHERE;

  constructor({ set, weight }: Operand, walked: Operand['set']) {
    this.set = set;
    this.weight = weight;
    this.ranking = rankingOf(set);
    this.isWalked = sharesObject(set, walked);
    this.table = set.cursor.table;
    const hashesAlike = this.table?.context === walked.cell.context && 'ranking' in walked;
    this.hashes = hashesAlike ? walked.cursor.table : undefined;
  }

  /** Of the member last found. */
  get score(): number {
    return this.ranking === undefined ? 1 : this.ranking.scoreAt(this.place);
  }

  finds({ member, place }: Walk): boolean {
    const { ranking, table, hashes } = this;
    if (this.isWalked) {
      this.place = place;
      return true;
    }
    if (table !== undefined && hashes !== undefined) this.place = table.search(member, hashes.hashOf(place));
    else if (ranking !== undefined) this.place = ranking.find(member);
    else return this.set.has(member);
    return this.place !== NOWHERE;
  }
}
