// The chosen key: its figures, how near it is to converting, and its drawing.
import type { Anatomy, Gauge, PackedNode, Page, Role, Structure } from '../../anatomy/model';
import { factText, pageText } from '../../anatomy/sentences';
import { formatCount } from '../../common/text';
import { type Child, fill, html } from './dom';
import { drawBlock } from './draw/bytes';
import { drawPlaces } from './draw/places';
import { drawQuicklist } from './draw/quicklist';
import type { Choice } from './draw/shapes';
import { drawSkiplist } from './draw/skiplist';
import { drawStream } from './draw/stream';
import { drawSketch, drawString } from './draw/strings';
import { drawTable } from './draw/table';
import { makeFocusable } from './tips';
import { PAGE_SIZE, type Workbench } from './workbench';

function drawStructure(structure: Structure, choice: Choice): Child {
  switch (structure.kind) {
    case 'stream':
      return drawStream(structure, choice);
    case 'quicklist':
      return drawQuicklist(structure, choice);
    case 'table':
      return drawTable(structure);
    case 'skiplist':
      return drawSkiplist(structure);
    case 'string':
      return drawString(structure);
    case 'hyperloglog':
      return drawSketch(structure);
    case 'packed':
      return drawBlock(structure.block);
  }
}

function drawGauge({ measure, used, limit, setting, outcome }: Gauge): Child {
  return html(
    'div.gauge',
    { title: setting },
    html('div', {}, html('b', {}, `${formatCount(used)} of ${formatCount(limit)}`), ` ${measure}`),
    html('progress', { value: used, max: limit, 'aria-label': measure }),
    html('small', {}, `then ${outcome}`),
  );
}

function drawSummary({ key, type, encoding, facts, headroom }: Anatomy): Child {
  const fact = ([name, value]: [string, string | number]) =>
    html('div', { 'data-fact': name }, html('dt', {}, name), html('dd', {}, factText(value)));
  return html(
    'header.summary',
    {},
    html(
      'div',
      {},
      html(
        'div.identity',
        {},
        html('h2', {}, key),
        type !== encoding && html('span.badge', {}, type),
        html('span.badge.encoding', { 'data-id': encoding }, encoding),
      ),
      html('dl', {}, Object.entries(facts).map(fact)),
    ),
    html('div.gauges', {}, headroom.map(drawGauge)),
  );
}

const LEGEND: Record<Role, string> = {
  header: 'header',
  control: 'bookkeeping',
  name: 'name',
  number: 'number',
  value: 'value',
};

function drawLegend(): Child {
  const item = (classes: string, text: string) =>
    html(`span.field.${classes}`, {}, html('span.bytes', {}, html('span.byte')), text);
  const roles = Object.entries(LEGEND).map(([role, text]) => item(role, text));
  return html(
    'footer.legend',
    {},
    roles,
    item('header.ringed', 'just changed'),
    'Pale bytes frame the data.',
  );
}

function nodesOf(anatomy: Anatomy | undefined): PackedNode[] {
  const structure = anatomy?.structure;
  return structure?.kind === 'stream' || structure?.kind === 'quicklist' ? structure.nodes : [];
}

/** The node that a search reached, or else the last that changed, or else the first. */
function nodeOfInterest(now: Anatomy, before: Anatomy | undefined): number | undefined {
  const { structure } = now;
  if (structure.kind === 'stream' && structure.lookup?.node !== undefined) return structure.lookup.node;
  const contentsOf = ({ block }: PackedNode) => JSON.stringify(block?.fields.map(({ value }) => value));
  const known = nodesOf(before).map(contentsOf);
  const shown = nodesOf(now).filter(({ block }) => block);
  return ((before && shown.findLast((node) => !known.includes(contentsOf(node)))) ?? shown[0])?.index;
}

function markChanges(now: Element, before: Element): void {
  const itemsOf = (root: Element) => [...root.querySelectorAll<HTMLElement>('[data-id]')];
  const unmatched = itemsOf(before).map((item) => item.dataset.id);
  for (const item of itemsOf(now)) {
    const match = unmatched.indexOf(item.dataset.id);
    if (match < 0) item.classList.add('changed');
    else unmatched.splice(match, 1);
  }
}

export class Stage {
  readonly element = html('main.stage');

  /** `earlier` is what the key held before the last command. */
  show(bench: Workbench, earlier?: Anatomy, chosen?: number): void {
    const now = bench.anatomy();
    if (!now) {
      fill(
        this.element,
        html(
          'p.empty',
          {},
          'No key to draw. Type a command, such as ',
          html('code', {}, 'HSET user name Ann'),
          '.',
        ),
      );
      return;
    }
    const before = earlier?.key === now.key ? earlier : undefined;
    const choice: Choice = {
      index: chosen ?? nodeOfInterest(now, before),
      choose: (node) => {
        if (!node.block) bench.turnTo(node.first);
        this.show(bench, node.block && before, node.index);
        this.element.querySelector<HTMLElement>(`[data-node="${node.index}"]`)?.focus();
      },
    };
    const newest = now.places?.findLast(
      ({ score }) => !before?.places?.some((place) => place.score === score),
    );
    fill(
      this.element,
      drawSummary(now),
      this.drawPager(bench, now.page),
      now.places && drawPlaces(now.places, newest?.member),
      drawStructure(now.structure, choice),
      drawLegend(),
    );
    if (before)
      markChanges(
        this.element,
        html('div', {}, drawSummary(before), drawStructure(before.structure, choice)),
      );
    makeFocusable(this.element);
  }

  private drawPager(bench: Workbench, page: Page): Child {
    if (page.count === page.total) return undefined;
    const size = PAGE_SIZE;
    const button = (name: string, from: number, isUseful: boolean) => {
      const click = () => {
        bench.turnTo(Math.max(0, from));
        this.show(bench);
        this.element.querySelector<HTMLElement>(`.pager [name=${name}]`)?.focus();
      };
      return html(
        'button',
        { type: 'button', name, 'aria-disabled': !isUseful, click: isUseful && click },
        name,
      );
    };
    const hasMore = page.from + page.count < page.total;
    return html(
      'nav.pager',
      { 'aria-label': 'Pages of the value' },
      button('First', 0, page.from > 0),
      button('Earlier', page.from - size, page.from > 0),
      button('Later', page.from + size, hasMore),
      button('Last', page.total - size, hasMore),
      html('span', {}, pageText(page)),
    );
  }
}
