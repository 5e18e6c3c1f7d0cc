import { Slice } from '@russet/bytes';
import { splitArguments } from '@russet/resp';
import { shown } from '../../anatomy/fields';
import { displayName, plural } from '../../common/text';
import type { KeyQuery, ListedKey, Listing } from '../dump/listing';
import { fill, html } from './dom';
import type { Status } from './status';
import type { Workspace } from './workspace';

const NAME_BYTES = 200;
const NO_KEYS: Listing = { keys: [], next: undefined };

/** Text in double quotes is read as at the prompt, so that any bytes can be asked for as the list spells them. */
function bytesOf(typed: string): Slice {
  const words = typed.startsWith('"') ? splitArguments(Slice.from(typed)) : undefined;
  return words?.length === 1 ? words[0] : Slice.from(typed);
}

/** Makes these the children, and leaves those that are in their place alone. */
function arrange(parent: Element, children: Element[]): void {
  const wanted = new Set(children);
  for (const child of [...parent.children]) if (!wanted.has(child)) child.remove();
  let present = parent.firstElementChild;
  for (const child of children) {
    if (child === present) present = child.nextElementSibling;
    else parent.insertBefore(child, present);
  }
}

/** The keys of a workspace, a page at a time. */
export class KeyList {
  readonly element: HTMLElement;
  private readonly list = html('div.keys');
  private readonly filter = html<HTMLInputElement>('input', {
    type: 'search',
    placeholder: 'Find: text or glob',
    'aria-label': 'Filter keys',
    autocomplete: 'off',
    autocapitalize: 'off',
    spellcheck: 'false',
    input: () => this.refresh(),
    keydown: (event) => (event as KeyboardEvent).key === 'Enter' && this.openBest(),
  });
  private readonly database = html<HTMLSelectElement>('select', {
    'aria-label': 'Database',
    change: () => {
      this.workspace.database = Number(this.database.value);
      this.refresh();
      this.onChoice(this.query.db, undefined);
    },
  });
  private readonly toEarlier = this.drawTurn('↑ Earlier keys', () => this.earlier.pop());
  private readonly toLater = this.drawTurn('↓ Later keys', () => {
    this.earlier.push(this.query.after);
    return this.next;
  });
  /** By type and name. They outlast a redrawing, which a search causes often, and so do a click and the focus. */
  private buttons = new Map<string, HTMLElement>();
  private next: string | undefined;
  private query: KeyQuery = { db: -1, filter: '' };
  /** The `after` of each page before this one. */
  private earlier: (string | undefined)[] = [];
  /** What a file has said of the query so far. */
  private inFile = NO_KEYS;
  private search: 'running' | 'stopped' | 'done' = 'done';
  private searching = new AbortController();

  constructor(
    private readonly workspace: Workspace,
    private readonly status: Status,
    private readonly onChoice: (db: number, key: Slice | undefined) => void,
  ) {
    this.element = html('div.key-list', {}, html('div.controls', {}, this.filter, this.database), this.list);
  }

  /** `filter` has one character for each byte. */
  filterBy(filter: string): void {
    this.filter.value = filter && displayName(Slice.fromLatin1(filter).view());
    this.refresh();
  }

  refresh(): void {
    const db = this.workspace.database;
    const filter = bytesOf(this.filter.value).latin1();
    const option = ({ index, size }: { index: number; size: number }) =>
      html('option', { value: index, selected: index === db }, `db ${index}: ${plural(size, 'key')}`);
    fill(this.database, this.workspace.databases.map(option));
    if (db === this.query.db && filter === this.query.filter) {
      this.draw();
    } else {
      this.earlier = [];
      this.ask({ db, filter });
    }
  }

  stop(): void {
    this.searching.abort();
  }

  private async ask(query: KeyQuery): Promise<void> {
    const file = this.workspace.unread?.file;
    const controller = new AbortController();
    const show = (inFile: Listing, search: typeof this.search) => {
      if (this.query !== query) return;
      this.inFile = inFile;
      this.search = search;
      this.draw();
    };
    this.stop();
    this.searching = controller;
    this.query = query;
    show(NO_KEYS, file ? 'running' : 'done');
    this.list.scrollTop = 0;
    if (!file) return;
    try {
      const onPartial = (listing: Listing) => show(listing, 'running');
      show(
        await this.status.watch('Searching the file', (job) => file.list(job, query), {
          controller,
          onPartial,
        }),
        'done',
      );
    } catch (error) {
      show(this.inFile, 'stopped');
      this.status.fail('search the file', error);
    }
  }

  private draw(): void {
    const { query, search, list } = this;
    const { keys, next } = this.workspace.list(query, this.inFile);
    const none = query.filter ? 'No key matches.' : 'This database has no keys.';
    const remark = {
      running: 'Still searching…',
      stopped: 'The search was stopped, so keys are missing here.',
      done: keys.length === 0 && next === undefined && none,
    }[search];
    const chosen = this.workspace.bench.key?.latin1();
    const drawn = this.buttons;
    this.buttons = new Map();
    this.next = next;
    for (const key of keys) {
      const id = `${key.type} ${key.name}`;
      const button = drawn.get(id) ?? this.drawKey(key);
      button.ariaCurrent = key.name === chosen ? 'true' : null;
      this.buttons.set(id, button);
    }
    list.ariaBusy = `${search === 'running'}`;
    arrange(list, [
      ...(remark ? [html<HTMLElement>('p', {}, remark)] : []),
      ...(this.earlier.length > 0 ? [this.toEarlier] : []),
      ...this.buttons.values(),
      ...(next !== undefined && search === 'done' ? [this.toLater] : []),
    ]);
  }

  private drawTurn(text: string, after: () => string | undefined): HTMLElement {
    const click = () => this.ask({ ...this.query, after: after() });
    return html('button.turn', { type: 'button', click }, text);
  }

  private drawKey({ name, type }: ListedKey): HTMLElement {
    const key = Slice.fromLatin1(name);
    return html(
      'button.key',
      { type: 'button', click: () => this.onChoice(this.query.db, key) },
      html('code', {}, shown(key.view(), NAME_BYTES)),
      html('small', {}, type),
    );
  }

  /** A file's index knows a whole name before its search can. */
  private openBest(): void {
    const key = Slice.fromLatin1(this.query.filter);
    if (this.workspace.unread?.find(this.query.db, key)) this.onChoice(this.query.db, key);
    else this.list.querySelector<HTMLElement>('.key')?.click();
  }
}
