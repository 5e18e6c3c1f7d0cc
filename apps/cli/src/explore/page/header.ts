import { fill, html } from './dom';
import { toggleTheme } from './kept';
import { TOURS } from './tours';
import type { Tour } from './tours/tour';

export const PLAYGROUND = 'playground';
export const FILE = 'file';

/** The way to each place, and to a file: by a button, or by dropping it anywhere. */
export class Header {
  readonly element: HTMLElement;
  private readonly tours = html('button', { type: 'button', popovertarget: 'tours' });
  private readonly file = html('a', { href: `#${FILE}`, hidden: true }, 'File');

  constructor(onFile: (file: File) => void) {
    const link = ({ id, tab, title }: Tour) =>
      html(
        'a',
        { href: `#${id}`, click: () => menu.hidePopover() },
        html('b', {}, tab),
        html('small', {}, title),
      );
    const group = (name: string) =>
      html('section', {}, html('h2', {}, name), TOURS.filter((tour) => tour.group === name).map(link));
    const menu: HTMLElement = html(
      'div.menu',
      { id: 'tours', popover: '' },
      [...new Set(TOURS.map((tour) => tour.group))].map(group),
    );
    const picker: HTMLInputElement = html('input', {
      type: 'file',
      hidden: true,
      change: () => {
        if (picker.files?.[0]) onFile(picker.files[0]);
        // So that the same file can be picked again.
        picker.value = '';
      },
    });
    this.element = html(
      'header.top',
      {},
      html('h1', {}, 'Russet ', html('span', {}, 'explorer')),
      html('nav.tabs', {}, this.tours, menu, html('a', { href: `#${PLAYGROUND}` }, 'Playground'), this.file),
      html(
        'button.open',
        { type: 'button', click: () => picker.click() },
        'Open',
        html('span', {}, ' an RDB file'),
      ),
      picker,
      html(
        'button.theme',
        { type: 'button', 'aria-label': 'Switch between light and dark', click: toggleTheme },
        '◐',
      ),
    );
    acceptDrops(onFile);
  }

  show(place: string, hasFile: boolean): void {
    const tour = TOURS.find(({ id }) => id === place);
    for (const link of this.element.querySelectorAll('a')) link.ariaCurrent = `${link.hash === `#${place}`}`;
    fill(this.tours, 'Tours', tour && html('span', {}, `: ${tour.tab}`), ' ▾');
    this.tours.ariaCurrent = `${tour !== undefined}`;
    this.file.hidden = !hasFile;
  }
}

/** Left alone, a browser would leave the page for the file. */
function acceptDrops(onFile: (file: File) => void): void {
  const onDrag = (event: DragEvent) => {
    if (!event.dataTransfer?.types.includes('Files')) return;
    event.preventDefault();
    document.body.classList.toggle('dropping', event.type === 'dragover');
    if (event.type === 'drop' && event.dataTransfer.files[0]) onFile(event.dataTransfer.files[0]);
  };
  for (const type of ['dragover', 'dragleave', 'drop'] as const) addEventListener(type, onDrag);
}
