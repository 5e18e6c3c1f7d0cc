import { formatDouble } from '@russet/bytes';
import { NO_DEADLINE } from '@russet/containers';
import { StoredCursor, type StoredValue } from '@russet/rdb';
import { shown, timeText } from './fields';
import { type CollectionType, NOUNS } from './members';
import type { Dissection, Item, View } from './model';
import { pageOf } from './pages';
import { placesOf, type Scored } from './places';
import type { Specimen, Spot } from './specimen';

/** A plain list of what a value holds. */
export interface ItemsStructure {
  kind: 'items';
  /** Why they are in this order. */
  remark: string;
  /** The position of the first. */
  first: number;
  items: Item[];
}

/** A dump has the elements of a table, a skiplist or a linked list, but not its buckets or links. */
export class StoredItems implements Specimen {
  constructor(
    private readonly value: StoredValue,
    private readonly type: CollectionType | 'list',
  ) {}

  locate({ sought }: View): Spot | undefined {
    const cursor = new StoredCursor().open(this.value);
    for (let position = 0; sought && cursor.next(); position++)
      if (cursor.member.equals(sought)) return { position, isFound: true };
    return undefined;
  }

  dissect(view: View): Dissection {
    const { value, type } = this;
    const seeks = type === 'list' ? undefined : NOUNS[type];
    const page = pageOf(view, value.length, `${seeks ?? 'element'}s`);
    const items: Item[] = [];
    const scored: Scored[] = [];
    const cursor = new StoredCursor().open(value);
    for (let index = 0; index < page.from + page.count && cursor.next(); index++) {
      if (index < page.from) continue;
      const item: Item = { name: shown(cursor.member.view(), view.clip) };
      if (type === 'hash') item.value = shown(cursor.value.view(), view.clip);
      if (cursor.deadline !== NO_DEADLINE) item.note = `expires ${timeText(cursor.deadline)}`;
      if (type === 'zset') {
        item.value = formatDouble(cursor.score);
        scored.push({ member: item.name, score: cursor.score });
      }
      items.push(item);
    }
    const remark = 'in the order of the dump, which keeps no buckets or links';
    return {
      facts: { [page.unit]: page.total },
      headroom: [],
      page,
      structure: { kind: 'items', remark, first: page.from, items },
      seeks,
      places: placesOf(scored),
    };
  }
}
