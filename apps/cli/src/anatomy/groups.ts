// The consumer groups of a stream. They are paged as one run of rows: each group, its consumers, its pending entries.
import { Slice } from '@russet/bytes';
import {
  type Consumer,
  type ConsumerGroup,
  type Pending,
  type Stream,
  StreamId,
} from '@russet/containers/internals';
import { type Alignment, printOf } from './changes';
import { shown, timeText } from './fields';
import type { Changeable, Dissection, View } from './model';
import { pageOf } from './pages';
import type { RunCommand, Spot } from './specimen';

export interface GroupSummary {
  name: string;
  lastId: string;
  pending: number;
  consumers: number;
}

export interface Row extends Changeable {
  at: number;
}

/** An entry of the stream, as one group sees it. */
export interface Delivery {
  id: string;
  isPending: boolean;
  owner?: string;
}

export interface GroupDetail extends GroupSummary {
  /** Undefined if the group began on an earlier page. */
  row?: Row;
  /** How many entries it has yet to deliver, if that can be known. */
  lag?: string;
  /** The few entries on either side of its last ID. */
  delivered: Delivery[];
  waiting: Delivery[];
  consumerRows: (Row & { name: string; pending: number; seenAt: string })[];
  /** An entry that was released has no owner. */
  pendingRows: (Row & {
    id: string;
    owner?: string;
    deliveries: string;
    deliveredAt: string;
    isDeleted: boolean;
  })[];
}

export interface GroupsStructure {
  kind: 'groups';
  groups: GroupDetail[];
}

interface Visitor {
  group(group: ConsumerGroup, at: number): void;
  consumer(consumer: Consumer, group: ConsumerGroup, at: number): void;
  pending(entry: Pending, group: ConsumerGroup, at: number): void;
}

/** Of the entries around a group's last ID, and of those up to it. */
const [MOST_AROUND, MOST_DELIVERED] = [6, 4];
const ABOUT_GROUPS = /^x(?:readgroup|pending|ack|(?:auto)?claim|group\|\w+|info\|(?:groups|consumers))$/;

const rowCountOf = ({ consumers, pending }: ConsumerGroup) => 1 + consumers.size + pending.size;
const rowsIn = (groups: readonly ConsumerGroup[]) =>
  groups.reduce((sum, group) => sum + rowCountOf(group), 0);

function summaryOf({ name, lastId, pending, consumers }: ConsumerGroup, clip: number): GroupSummary {
  return { name: shown(name, clip), lastId: `${lastId}`, pending: pending.size, consumers: consumers.size };
}

export class Groups {
  constructor(private readonly stream: Stream) {}

  summaries({ count, clip }: View): GroupSummary[] {
    return this.stream.groups.slice(0, count).map((group) => summaryOf(group, clip));
  }

  prints(): number[] {
    const prints: number[] = [];
    const id = new Slice();
    let seed = 0;
    this.visit({
      group({ label, lastId }) {
        prints.push(printOf(Slice.fromLatin1(label), Slice.from(`${lastId}`)));
        seed = printOf(Slice.fromLatin1(label)) | 0;
      },
      consumer: ({ label, pending, seenAt }) =>
        prints.push(printOf(Slice.fromLatin1(label), Slice.from(`${pending.size}`), seenAt, seed)),
      pending(entry, { pending }) {
        const state =
          Math.imul(Number(pending.deliveries(entry)), 0x10001) + (pending.owner(entry)?.slot ?? 0);
        prints.push(printOf(pending.rawId(entry, id), undefined, pending.deliveredAt(entry), seed + state));
      },
    });
    return prints;
  }

  /** The first group, consumer or pending entry of that name or ID. */
  find(sought: Slice): Spot | undefined {
    const [name, wanted, id] = [sought.latin1(), new StreamId(), new StreamId()];
    const isId = wanted.parse(sought.bytes, sought.start, sought.end, 0);
    const matches: number[] = [];
    this.visit({
      group: ({ label }, at) => label === name && matches.push(at),
      consumer: ({ label }, _, at) => label === name && matches.push(at),
      pending: (entry, { pending }, at) =>
        isId && pending.readId(entry, id).compare(wanted) === 0 && matches.push(at),
    });
    return matches.length > 0 ? { position: matches[0], isFound: true } : undefined;
  }

  /** Where the group begins that a command named, or the first if it named none. */
  startFor({ name, args }: RunCommand): number | undefined {
    if (!ABOUT_GROUPS.test(name)) return undefined;
    const { groups } = this.stream;
    const wanted = args[name.includes('|') ? 3 : 2]?.latin1();
    const index = groups.findIndex(({ label }) => label === wanted);
    return rowsIn(groups.slice(0, Math.max(0, index)));
  }

  dissect(view: View, alignment: Alignment | undefined): Pick<Dissection, 'page' | 'structure' | 'seeks'> {
    const page = pageOf(view, rowsIn(this.stream.groups), 'rows');
    const details = new Map<ConsumerGroup, GroupDetail>();
    const detailOf = (group: ConsumerGroup) => {
      const lag = group.lag?.toString();
      const detail = details.get(group) ?? {
        ...summaryOf(group, view.clip),
        ...this.surroundingsOf(group, view.clip),
        lag,
        consumerRows: [],
        pendingRows: [],
      };
      details.set(group, detail);
      return detail;
    };
    const rowAt = (at: number): Row => ({ at, isChanged: alignment?.isNew(at) });
    const visitor: Visitor = {
      group(group, at) {
        detailOf(group).row = rowAt(at);
      },
      consumer({ name, pending, seenAt }, group, at) {
        const about = { name: shown(name, view.clip), pending: pending.size, seenAt: timeText(seenAt) };
        detailOf(group).consumerRows.push({ ...rowAt(at), ...about });
      },
      pending: (entry, group, at) => {
        const { pending } = group;
        const [id, owner] = [pending.readId(entry, new StreamId()), pending.owner(entry)];
        detailOf(group).pendingRows.push({
          ...rowAt(at),
          id: `${id}`,
          owner: owner && shown(owner.name, view.clip),
          deliveries: `${pending.deliveries(entry)}`,
          deliveredAt: timeText(pending.deliveredAt(entry)),
          isDeleted: !this.stream.entries.has(id),
        });
      },
    };
    this.visit(visitor, page.from, page.from + page.count);
    return { page, structure: { kind: 'groups', groups: [...details.values()] }, seeks: 'name or ID' };
  }

  private surroundingsOf({ lastId, pending }: ConsumerGroup, clip: number) {
    const deliveryOf = ({ id }: { id: StreamId }): Delivery => {
      const entry = pending.find(id);
      const owner = entry === 0 ? undefined : pending.owner(entry);
      return { id: `${id}`, isPending: entry !== 0, owner: owner && shown(owner.name, clip) };
    };
    const before = this.stream.range(StreamId.MIN, lastId, { count: MOST_DELIVERED, reverse: true });
    const after = this.stream
      .range(lastId, StreamId.MAX, { count: MOST_AROUND + 1 })
      .filter(({ id }) => id.compare(lastId) > 0);
    return {
      delivered: before.reverse().map(deliveryOf),
      waiting: after.slice(0, MOST_AROUND - before.length).map(deliveryOf),
    };
  }

  private visit(visitor: Visitor, from = 0, to = Number.POSITIVE_INFINITY): void {
    let at = 0;
    const isWanted = () => at++ >= from && at <= to;
    for (const group of this.stream.groups) {
      if (at + rowCountOf(group) <= from) {
        at += rowCountOf(group);
        continue;
      }
      if (isWanted()) visitor.group(group, at - 1);
      for (const consumer of group.consumers.values())
        if (isWanted()) visitor.consumer(consumer, group, at - 1);
      for (const entry of group.pending.inIdOrder()) {
        if (at >= to) break;
        if (isWanted()) visitor.pending(entry, group, at - 1);
      }
      if (at >= to) return;
    }
  }
}
