import type { JsonRow, JsonStructure } from '../../../anatomy/json';
import { formatCount, plural } from '../../../common/text';
import { type Child, html } from '../dom';
import { changed, figure } from './shapes';

type Tree = NonNullable<JsonStructure['tree']>;

/** Of one level of a B-tree. */
const SHOWN_RUNS = 5;

function drawRow(row: JsonRow): Child {
  const { at, guides, path, name, type, value, packedAs, form, hex, mark = '' } = row;
  const lines = guides.map((goesOn, i) =>
    html(`i.${goesOn ? 'json-through' : ''}.${i === guides.length - 1 ? 'json-elbow' : ''}`, {}),
  );
  const tip = `${path}\n${type}: ${form}${packedAs ? `; saved as ${packedAs}` : ''}`;
  const chip = html(
    `span.chip.json-${type}.${at === undefined ? 'free' : ''}.${mark}.${changed(row)}`,
    at === undefined ? {} : { 'data-at': at, 'data-tip': tip },
    html('b', {}, name),
    ` ${value}`,
  );
  return html(
    'div.json-row',
    {},
    html('div.json-value', {}, html('span.json-guides', {}, lines), chip),
    html('span.json-form', {}, form),
    html('span.json-hex', {}, hex[0] && html('b', {}, `${hex[0]} `), hex[1]),
  );
}

function drawLevel({ runs, taken }: Tree['levels'][number], isLeaf: boolean): Child {
  const first = Math.max(0, Math.min(taken - (SHOWN_RUNS >> 1), runs.length - SHOWN_RUNS));
  const others = (count: number) => count > 0 && html('span.json-form', {}, `${formatCount(count)} more`);
  const chips = runs.slice(first, first + SHOWN_RUNS).map(({ members, bytes }, i) =>
    html(
      `span.chip.${isLeaf ? 'entry' : 'branch'}.${first + i === taken ? 'taken' : ''}`,
      {
        'data-tip': `A run of ${isLeaf ? 'members' : 'links'}\n${plural(members, 'member')} ${isLeaf ? 'in' : 'under'} it; ${plural(bytes, 'byte')}`,
      },
      formatCount(members),
    ),
  );
  return html('div.json-level', {}, others(first), chips, others(runs.length - first - SHOWN_RUNS));
}

export function drawJson({ rows, tree }: JsonStructure): Child {
  return [
    tree &&
      figure(
        `Runs of ${tree.path}`,
        `with the members under each, on the way to ${tree.member}`,
        tree.levels.map((level, i) => drawLevel(level, i === tree.levels.length - 1)),
      ),
    figure('Tree', 'each value under its container', html('div.json-rows', {}, rows.map(drawRow))),
  ];
}
