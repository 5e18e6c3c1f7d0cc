import { Slice } from '@russet/bytes';
import { readKey } from '@russet/containers/internals';
import { shown } from '../../anatomy/fields';
import { plural } from '../../common/text';
import { fill, html } from './dom';
import type { Workbench } from './workbench';

const LISTED_KEYS = 500;
const NAME_BYTES = 80;

/** The keys of the playground. `onChoice` is called once the workbench has turned to another. */
export class KeyList {
  readonly element: HTMLElement;
  private readonly list = html('div.keys');
  private readonly filter = html<HTMLInputElement>('input', {
    type: 'search',
    placeholder: 'Filter keys',
    'aria-label': 'Filter keys',
    input: () => this.refresh(),
  });
  private readonly database = html<HTMLSelectElement>('select', {
    'aria-label': 'Database',
    change: () => {
      this.select(Number(this.database.value));
      this.refresh();
      this.onChoice();
    },
  });

  constructor(
    private readonly bench: Workbench,
    title: string,
    remark: string,
    private readonly onChoice: () => void,
  ) {
    this.select(this.databases.find(({ size }) => size > 0)?.index ?? 0);
    const controls = html('div.controls', {}, this.filter, this.database);
    this.element = html(
      'section.guide',
      {},
      html('h2', {}, title),
      html('p', {}, remark),
      controls,
      this.list,
    );
  }

  refresh(): void {
    const { client } = this.bench.connection;
    const option = ({ index, size }: { index: number; size: number }) =>
      html(
        'option',
        { value: index, selected: index === client.db.index },
        `db ${index}: ${plural(size, 'key')}`,
      );
    fill(this.database, this.databases.map(option));
    const keys = this.keys(this.filter.value);
    const more =
      keys.length === LISTED_KEYS && html('p', {}, 'The list stops here. Filter to find other keys.');
    fill(
      this.list,
      keys.map((key) => this.drawKey(key)),
      more,
    );
  }

  private get databases(): { index: number; size: number }[] {
    const { core, db } = this.bench.connection.client;
    const all = core.databases.map(({ index, table }) => ({ index, size: table.size }));
    return all.filter(({ index, size }) => size > 0 || index === db.index);
  }

  private select(index: number): void {
    const { client } = this.bench.connection;
    client.db = client.core.databases[index];
    this.bench.look(this.keys('')[0]);
  }

  private keys(containing: string): Slice[] {
    const { dict, heap } = this.bench.connection.client.db.table;
    const wanted = Slice.from(containing).latin1();
    const keys = Array.from(dict.entries(), (entry) => readKey(heap, entry, new Slice()).clone());
    const matches = keys.filter((key) => key.latin1().includes(wanted));
    return matches.sort((a, b) => a.compare(b)).slice(0, LISTED_KEYS);
  }

  private drawKey(key: Slice): HTMLElement {
    const type = this.bench.typeOf(key);
    const click = ({ currentTarget }: Event) => {
      this.bench.look(key);
      for (const button of this.list.children) button.ariaCurrent = `${button === currentTarget}`;
      this.onChoice();
    };
    const attributes = { type: 'button', 'aria-current': this.bench.key?.equals(key), click };
    return html(
      'button',
      attributes,
      html('code', {}, shown(key.view(), NAME_BYTES)),
      html('small', {}, type),
    );
  }
}
