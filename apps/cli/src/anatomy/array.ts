import { arrayElements, dump, readDump, type StoredValue } from '@russet/rdb';
import { shown } from './fields';
import { onPage, pageOf } from './pages';
import type { Anatomist, Specimen } from './specimen';

const stored = (value: StoredValue): Specimen => ({
  dissect(view) {
    const page = pageOf(view, value.length, 'elements');
    const items = onPage([...arrayElements(value)], page).map(([at, text]) => ({
      name: `[${at}]`,
      value: shown(text.view(), view.clip),
    }));
    const structure = { kind: 'items', remark: 'by index', first: page.from, items } as const;
    return { facts: { elements: page.total }, headroom: [], page, structure };
  },
});

export const ARRAYS: Anatomist = {
  type: 'array',
  live: (entry) => stored(readDump(dump(entry)).value),
  stored,
};
