import { Connection, engineOf, pageEngine, type SavedFile } from './connection';
import { fill, html } from './dom';
import { Guide } from './guide';
import { KeyList } from './key-list';
import { Stage } from './stage';
import { Terminal } from './terminal';
import { tooltipFor } from './tips';
import { TOURS } from './tours';
import type { Tour } from './tours/tour';
import { Workbench } from './workbench';

const PLAYGROUND = 'playground';

function playgroundRemark(file: SavedFile | undefined): string {
  if (!file)
    return 'A whole engine runs in this page, Lua included. Type a command, and the key that it names is drawn.';
  const time =
    file.savedAt > 0
      ? `${new Date(file.savedAt).toUTCString()}, when it was saved`
      : '0, so that no key expires';
  return `Commands change only this page's copy. The clock stands at ${time}.`;
}

function toggleTheme(): void {
  const { style } = document.documentElement;
  const isDark = style.colorScheme
    ? style.colorScheme === 'dark'
    : matchMedia('(prefers-color-scheme: dark)').matches;
  style.colorScheme = isDark ? 'light' : 'dark';
}

/** The page. Its address ends in `#playground`, or in a tour and a step, such as `#stream/3`. */
export class Explorer {
  private readonly stage = new Stage();
  private readonly terminal = new Terminal(async (lines) => this.perform(lines));
  private readonly guide = new Guide((steps) => this.move(steps));
  private readonly panel = html('div.panel');
  private readonly tabs = html('nav.tabs', { 'aria-label': 'Tours' });
  private readonly playground: Workbench;
  private readonly keyList: KeyList;
  private bench: Workbench;
  private tour: Tour | undefined;
  private step = 0;

  constructor(private readonly file: SavedFile | undefined) {
    this.bench = this.playground = new Workbench(new Connection(file ? engineOf(file) : pageEngine()));
    this.keyList = new KeyList(this.playground, file?.name ?? 'Playground', playgroundRemark(file), () =>
      this.stage.show(this.playground),
    );
  }

  start(): void {
    const places = [{ id: PLAYGROUND, tab: this.file ? 'File' : 'Playground' }, ...TOURS];
    fill(
      this.tabs,
      places.map(({ id, tab }) => html('a', { href: `#${id}` }, tab)),
    );
    const theme = html(
      'button.theme',
      { type: 'button', 'aria-label': 'Switch between light and dark', click: toggleTheme },
      '◐',
    );
    document.body.append(
      html('header.top', {}, html('h1', {}, 'Russet ', html('span', {}, 'explorer')), this.tabs, theme),
      html('aside', {}, this.panel, this.terminal.element),
      this.stage.element,
      tooltipFor(this.stage.element),
    );
    addEventListener('hashchange', () => this.follow());
    addEventListener('keydown', (event) => this.onKey(event));
    this.follow();
  }

  private follow(): void {
    const [id, step] = (location.hash.slice(1) || (this.file ? PLAYGROUND : TOURS[0].id)).split('/');
    if (this.tour) this.bench.close();
    this.tour = TOURS.find((tour) => tour.id === id);
    for (const tab of this.tabs.children)
      tab.ariaCurrent = `${tab.getAttribute('href') === `#${this.tour?.id ?? PLAYGROUND}`}`;
    const panel = this.tour ? this.guide.element : this.keyList.element;
    if (!panel.isConnected) fill(this.panel, panel);
    if (this.tour) {
      this.play(this.tour, (Number.parseInt(step, 10) || 1) - 1);
    } else {
      this.bench = this.playground;
      this.perform([]);
    }
  }

  private play(tour: Tour, step: number): void {
    this.step = Math.max(0, Math.min(step, tour.steps.length - 1));
    this.bench = Workbench.forTour(tour);
    for (const { commands } of tour.steps.slice(0, this.step)) this.bench.perform(commands);
    this.guide.show(tour, this.step);
    this.perform(tour.steps[this.step].commands);
  }

  private perform(lines: string[]): void {
    this.bench.perform(lines);
    this.terminal.show(this.bench.connection.log, lines.length);
    this.stage.show(this.bench);
    if (!this.tour) this.keyList.refresh();
  }

  /** Past its last step, a tour leads to the next. */
  private move(steps: number): void {
    const { tour } = this;
    const step = this.step + steps;
    if (!tour || step < 0) return;
    const following = TOURS[TOURS.indexOf(tour) + 1]?.id ?? PLAYGROUND;
    history.replaceState(null, '', step < tour.steps.length ? `#${tour.id}/${step + 1}` : `#${following}`);
    this.follow();
  }

  private onKey(event: KeyboardEvent): void {
    const isTyping = (event.target as Element).matches('input, select, textarea');
    if (isTyping || event.defaultPrevented || event.altKey || event.ctrlKey || event.metaKey) return;
    if (event.key === 'ArrowRight') this.move(1);
    else if (event.key === 'ArrowLeft') this.move(-1);
    else if (event.key === '/') this.terminal.focus();
    else return;
    event.preventDefault();
  }
}
