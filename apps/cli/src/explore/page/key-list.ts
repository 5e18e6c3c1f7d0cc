import type { Slice } from '@russet/bytes';
import { shown } from '../../anatomy/fields';
import { formatCount, plural } from '../../common/text';
import { fill, html } from './dom';
import type { Workbench } from './workbench';

const LISTED_KEYS = 200;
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
      this.bench.selectDatabase(Number(this.database.value));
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
    const { bench } = this;
    const option = ({ index, size }: { index: number; size: number }) =>
      html(
        'option',
        { value: index, selected: index === bench.database },
        `db ${index}: ${plural(size, 'key')}`,
      );
    fill(this.database, bench.databases.map(option));
    const keys = bench.keys(this.filter.value);
    const hidden = keys.length - LISTED_KEYS;
    const more = hidden > 0 && html('p', {}, `${formatCount(hidden)} more: filter to find them.`);
    fill(
      this.list,
      keys.slice(0, LISTED_KEYS).map((key) => this.drawKey(key)),
      more,
    );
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
