import type { Slice } from '@russet/bytes';
import { shown } from '../../anatomy/fields';
import { plural } from '../../common/text';
import { fill, html } from './dom';
import { LISTED_KEYS, type Workbench } from './workbench';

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
    const more =
      keys.length === LISTED_KEYS && html('p', {}, 'The list stops here. Filter to find other keys.');
    fill(
      this.list,
      keys.map((key) => this.drawKey(key)),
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
