// A module's value that has no anatomy of its own: the items that it saves.
import { Slice } from '@russet/bytes';
import { dump, moduleItems, readDump, type StoredValue } from '@russet/rdb';
import { plural } from '../common/text';
import { alignmentOf, printOf } from './changes';
import { shown } from './fields';
import type { Dissection, Item, View } from './model';
import { pageOf } from './pages';
import type { Anatomist, Occasion, Specimen, Spot } from './specimen';

type Memory = { prints: number[] };

class SavedItems implements Specimen<Memory> {
  constructor(private readonly stored: StoredValue) {}

  remember(): Memory {
    const items = moduleItems(this.stored.body);
    return {
      prints: Array.from(items, ({ kind, value }) =>
        printOf(Slice.from(kind), kind === 'string' ? value : Slice.from(`${value}`)),
      ),
    };
  }

  locate(_view: View, { change }: Occasion<Memory>): Spot | undefined {
    const position = alignmentOf(change)?.position;
    return position === undefined ? undefined : { position };
  }

  dissect(view: View, { change }: Occasion<Memory>): Dissection {
    const { body, module, length } = this.stored;
    let total = 0;
    for (const _ of moduleItems(body)) total++;
    const page = pageOf(view, total, 'items');
    const alignment = alignmentOf(change);
    const items: Item[] = [];
    let position = 0;
    for (const { kind, value } of moduleItems(body)) {
      if (position === page.from + page.count) break;
      if (position >= page.from) {
        const note = kind === 'string' ? plural(value.length, 'byte') : undefined;
        const text = kind === 'string' ? shown(value.view(), view.clip) : `${value}`;
        items.push({ name: kind, value: text, note, isChanged: alignment?.isNew(position) });
      }
      position++;
    }
    return {
      facts: { items: total, 'bytes saved': length, version: module?.version ?? 0 },
      headroom: [],
      page,
      structure: {
        kind: 'items',
        remark: 'as its module saves them; only that knows what they mean',
        first: page.from,
        items,
      },
    };
  }
}

export const ANY_MODULE: Anatomist = {
  type: 'module',
  live: (entry) => new SavedItems(readDump(dump(entry, { compression: false, checksum: false })).value),
  stored: (value) => new SavedItems(value),
};
