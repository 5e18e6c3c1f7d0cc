// What stands around the drawings: a key's figures, how near it is to converting, and what the colours mean.
import type { Gauge, Role } from '../../anatomy/model';
import { factText } from '../../anatomy/sentences';
import { formatCount } from '../../common/text';
import { type Child, html } from './dom';
import { changed } from './draw/shapes';
import type { Scene } from './workbench';

const LEGEND: Record<Role, string> = {
  header: 'header',
  control: 'bookkeeping',
  name: 'name',
  number: 'number',
  value: 'value',
};

/** TYPE gives a module's value a name of nine characters, and its encoding is always `raw`. */
const MODULE_TYPES = new Map([
  ['ReJSON-RL', 'JSON'],
  ['MBbloom--', 'Bloom filter'],
  ['MBbloomCF', 'cuckoo filter'],
  ['CMSk-TYPE', 'count-min sketch'],
  ['TopK-TYPE', 'Top-K'],
  ['TDIS-TYPE', 't-digest'],
  ['TSDB-TYPE', 'time series'],
  ['vectorset', 'HNSW graph'],
]);

function drawGauge({ measure, used, limit, setting, outcome }: Gauge): Child {
  return html(
    'div.gauge',
    { title: setting },
    html(
      'div',
      {},
      html('b', {}, `${formatCount(used)} of ${formatCount(limit)}`),
      ` ${measure}`,
      html('small', {}, `, then ${outcome}`),
    ),
    html('progress', { value: used, max: limit, 'aria-label': measure }),
  );
}

export function drawSummary({ anatomy, isConverted }: Scene, partSwitch: Child): Child {
  const { key, type, facts, headroom } = anatomy;
  const encoding = MODULE_TYPES.get(type) ?? anatomy.encoding;
  const fact = ([name, value]: [string, string | number]) =>
    html('div', { 'data-fact': name }, html('dt', {}, name), html('dd', {}, factText(value)));
  return html(
    'header.summary',
    {},
    html(
      'div.identity',
      {},
      html('h2', {}, key),
      type !== encoding && html('span.badge', {}, type),
      html(`span.badge.encoding.${changed({ isChanged: isConverted })}`, {}, encoding),
      partSwitch,
    ),
    html('dl.facts', {}, Object.entries(facts).map(fact)),
    headroom.length > 0 && html('div.gauges', {}, headroom.map(drawGauge)),
  );
}

/** Explains only the marks and colours that are on the stage. */
export function drawLegend(stage: Element): HTMLElement {
  const item = (selector: string, classes: string, text: string) =>
    stage.querySelector(selector) !== null &&
    html(`span.field.${classes}`, {}, html('span.bytes', {}, html('span.byte')), text);
  return html(
    'footer.legend',
    {},
    item('.changed', 'header.ringed', 'just changed'),
    item('.taken, .found', 'header.searched', 'where the search went'),
    Object.entries(LEGEND).map(([role, text]) => item(`.field.${role}`, role, text)),
    stage.querySelector('.framing') !== null && 'Pale bytes frame the data.',
  );
}
