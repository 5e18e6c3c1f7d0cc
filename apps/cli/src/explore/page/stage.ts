import { shown } from '../../anatomy/fields';
import { type Child, fill, html } from './dom';
import { drawStructure } from './draw';
import { drawPlaces } from './draw/places';
import { type Easel, figure } from './draw/shapes';
import { drawPager, drawPartSwitch } from './pager';
import { drawLegend, drawSummary } from './summary';
import { makeFocusable } from './tips';
import type { Scene, Workbench } from './workbench';

const NAME_BYTES = 80;
/** What most deserves to be in view comes first. The ring of an open node says less than those of its bytes. */
const SUBJECTS = [
  '.found.changed',
  '.found',
  '.changed:not(.byte, [aria-pressed=true])',
  '.group:has([data-at] .changed)',
  '.taken, .changed:not(.header *)',
].map((selector) => `.drawing :is(${selector})`);
const MARGIN = 24;

function drawAbsence({ key }: Workbench): Child {
  const example = ['Type a command, such as ', html('code', {}, 'HSET user name Ann'), '.'];
  const words = key
    ? ['The key ', html('code', {}, shown(key.view(), NAME_BYTES)), ' is gone.']
    : ['No key to draw. ', example];
  return html('p.empty', {}, words);
}

/** The chosen key, drawn to fit. */
export class Stage {
  readonly element = html('main.stage');
  private bench: Workbench | undefined;
  private width = 0;

  constructor() {
    addEventListener('resize', () => {
      if (this.bench && this.measure() !== this.width) this.draw(this.bench);
    });
  }

  show(bench: Workbench): void {
    this.bench = bench;
    this.draw(bench);
    this.element.scrollTop = 0;
    this.reveal();
  }

  private draw(bench: Workbench): void {
    const { element } = this;
    const handle = element.querySelector<HTMLElement>(':focus')?.dataset.handle;
    const scene = bench.scene();
    this.width = this.measure();
    if (scene) this.drawScene(scene, this.easelFor(bench));
    else fill(element, drawAbsence(bench));
    element
      .querySelector<HTMLElement>(`[data-handle="${CSS.escape(`${handle}`)}"]`)
      ?.focus({ preventScroll: true });
  }

  private drawScene(scene: Scene, easel: Easel): void {
    const { element } = this;
    const { anatomy, found } = scene;
    fill(
      element,
      drawSummary(scene, drawPartSwitch(anatomy, easel)),
      drawPager(anatomy, easel),
      anatomy.finding && html('p.finding', { role: 'status' }, anatomy.finding),
      anatomy.places && drawPlaces(anatomy.places, easel),
      drawStructure(anatomy.structure, easel),
    );
    for (const item of element.querySelectorAll(`[data-at="${found}"]`)) item.classList.add('found');
    element.append(drawLegend(element));
    makeFocusable(element);
  }

  private easelFor(bench: Workbench): Easel {
    return {
      width: this.width,
      turnTo: (position, part) => {
        bench.turnTo(position, part);
        this.draw(bench);
      },
      jumpTo: (text) => {
        bench.jumpTo(text);
        this.show(bench);
      },
    };
  }

  /** The room inside a figure. */
  private measure(): number {
    const ruler = html('div');
    const frame = this.element.appendChild(figure('', '', ruler));
    const { clientWidth } = ruler;
    frame.remove();
    return clientWidth;
  }

  /** If the subject is out of view, scrolls as little as shows its whole figure, or else as much of it as fits. */
  private reveal(): void {
    const { element } = this;
    const selector = SUBJECTS.find((each) => element.querySelector(each));
    const home = selector && element.querySelector(selector)?.closest('figure');
    if (!home) return;
    const [view, frame] = [element, home].map((each) => each.getBoundingClientRect());
    const boxes = Array.from(home.querySelectorAll(selector), (item) => item.getBoundingClientRect());
    const bottom = Math.max(...boxes.map((box) => box.bottom));
    if (bottom <= view.bottom) return;
    element.scrollTop =
      frame.height <= view.height
        ? frame.bottom - view.bottom
        : Math.min(boxes[0].top - view.top - MARGIN, bottom - view.bottom + MARGIN);
  }
}
