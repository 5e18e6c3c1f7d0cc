import type { Origin } from '../dump/origin';
import { pageEngine } from './connection';
import { fill, html } from './dom';
import { FilePlace } from './file-place';
import { Guide } from './guide';
import { FILE, Header, PLAYGROUND } from './header';
import { keepPlayground, restoreTheme } from './kept';
import { openDump } from './open-dump';
import { Panel } from './panel';
import { Stage } from './stage';
import { Status } from './status';
import { Terminal } from './terminal';
import { tooltipFor } from './tips';
import { TOURS } from './tours';
import type { Tour } from './tours/tour';
import { Workbench } from './workbench';
import { Workspace } from './workspace';

export interface NamedFile {
  name: string;
  origin: Origin;
}

/** The page. Its address ends in `#playground`, in `#file`, or in a tour and a step, such as `#stream/3`. */
export class Explorer {
  private readonly status = new Status();
  private readonly stage = new Stage();
  private readonly terminal = new Terminal((lines) => this.perform(lines));
  private readonly guide = new Guide((steps) => this.move(steps));
  private readonly header = new Header((file) => this.open({ name: file.name, origin: file }));
  private readonly side = html('div.panel');
  private readonly view = html('div.view', {}, this.stage.element);
  private readonly playground = new Panel(new Workspace(pageEngine()), this.status, {
    title: 'Playground',
    remark: 'A whole engine runs in this page, Lua included. Type a command, or drop an RDB file here.',
    savedAs: 'playground.rdb',
    onChoice: () => this.redraw(),
    onChange: () => this.place === this.playground && this.redraw(),
  });
  private file: FilePlace | undefined;
  private opening = new AbortController();
  private place: Panel | { tour: Tour; step: number; bench: Workbench } = this.playground;
  /** How many of the log's last exchanges were entered together. */
  private recent = 0;

  start(file: NamedFile | undefined): void {
    restoreTheme();
    try {
      keepPlayground(this.playground.workspace);
    } catch (error) {
      this.status.fail('bring back the playground', error);
    }
    const { header, side, terminal, view, status, stage } = this;
    const aside = html('aside', {}, side, terminal.element);
    document.body.append(header.element, aside, view, status.element, tooltipFor(stage.element));
    addEventListener('popstate', () => this.follow());
    addEventListener('beforeunload', (event) => this.file?.panel.hasUnsavedChanges && event.preventDefault());
    addEventListener('keydown', (event) => this.onKey(event));
    if (file) {
      history.replaceState(null, '', location.hash || `#${FILE}`);
      this.open(file, true);
    }
    this.follow();
  }

  /** All stays as it is unless the file turns out sound. The page's own file does not take the user from a tour. */
  private async open({ name, origin }: NamedFile, isOwn = false): Promise<void> {
    if (this.file?.panel.hasUnsavedChanges && !confirm(`Give up your changes to ${this.file.name}?`)) return;
    const controller = new AbortController();
    this.opening.abort();
    this.opening = controller;
    this.status.dismiss();
    try {
      const dump = await this.status.watch(`Reading ${name}`, (job) => openDump(job, origin), { controller });
      this.file?.close();
      this.file = new FilePlace(
        name,
        dump,
        this.status,
        () => this.place === this.file?.panel && this.redraw(),
      );
    } catch (error) {
      this.status.fail(`open ${name}`, error);
      return;
    }
    if (!isOwn) this.go(FILE);
    else if (location.hash === `#${FILE}`) this.follow();
    else this.header.show(this.placeId, true);
  }

  private go(place: string): void {
    history.pushState(null, '', `#${place}`);
    this.follow();
  }

  private follow(): void {
    const [id, number] = (location.hash.slice(1) || TOURS[0].id).split('/');
    const tour = TOURS.find((each) => each.id === id);
    if ('tour' in this.place) this.place.bench.close();
    this.recent = 0;
    if (tour) this.play(tour, (Number.parseInt(number, 10) || 1) - 1);
    else this.place = (id === FILE && this.file?.panel) || this.playground;
    const { element } = 'tour' in this.place ? this.guide : this.place;
    if (!element.isConnected) fill(this.side, element);
    this.header.show(this.placeId, this.file !== undefined);
    this.redraw();
  }

  private get placeId(): string {
    return 'tour' in this.place ? this.place.tour.id : this.place === this.playground ? PLAYGROUND : FILE;
  }

  private play(tour: Tour, wanted: number): void {
    const step = Math.max(0, Math.min(wanted, tour.steps.length - 1));
    const bench = Workbench.forTour(tour);
    for (const { commands } of tour.steps.slice(0, step + 1)) bench.perform(commands);
    this.place = { tour, step, bench };
    this.recent = tour.steps[step].commands.length;
    this.guide.show(tour, step);
  }

  private async perform(lines: string[]): Promise<void> {
    const { place, file } = this;
    if ('tour' in place) {
      place.bench.perform(lines);
    } else {
      // So that the map gives way only to a key that these lines are about.
      if (place === file?.panel && file.prefix !== undefined) place.workspace.bench.look(undefined);
      await this.status.watch('Reading keys', (job) => place.workspace.perform(job, lines));
    }
    if (this.place !== place) return;
    if (place === file?.panel) file.leaveMap();
    this.recent = lines.length;
    this.redraw();
  }

  private redraw(): void {
    const { place, file } = this;
    const { bench } = 'tour' in place ? place : place.workspace;
    const shown = place === file?.panel && file.follow() ? file.map : this.stage;
    if (!shown.element.isConnected) fill(this.view, shown.element);
    if (!('tour' in place)) place.keyList.refresh();
    this.terminal.show(bench.connection.log, this.recent);
    if (shown === this.stage) this.stage.show(bench);
  }

  /** Past its last step, a tour leads to the next. */
  private move(steps: number): void {
    if (!('tour' in this.place)) return;
    const { tour } = this.place;
    const step = this.place.step + steps;
    const following = TOURS[TOURS.indexOf(tour) + 1]?.id ?? PLAYGROUND;
    if (step >= 0) this.go(step < tour.steps.length ? `${tour.id}/${step + 1}` : following);
  }

  private onKey(event: KeyboardEvent): void {
    const target = event.target as HTMLElement;
    // The prompt and the drawings keep the arrow keys while they have the focus.
    if (event.key === 'Escape') (document.activeElement as HTMLElement | null)?.blur();
    const isTyping = target.matches('input, select, textarea');
    if (isTyping || event.defaultPrevented || event.altKey || event.ctrlKey || event.metaKey) return;
    if (event.key === 'ArrowRight') this.move(1);
    else if (event.key === 'ArrowLeft') this.move(-1);
    else if (event.key === '/') this.terminal.focus();
    else return;
    event.preventDefault();
  }
}
