import { binary } from '../../../anatomy/fields';
import type { Block, Field } from '../../../anatomy/model';
import { plural } from '../../../common/text';
import { html, shortened } from '../dom';
import { changed, figure } from './shapes';

export function bytesIn(hex: string): string[] {
  return hex.match(/../g) ?? [];
}

type Captioned = Field & { caption?: string };

function drawField({
  name,
  caption = name,
  value,
  role,
  at,
  note,
  encoding,
  offset,
  spans,
}: Captioned): HTMLElement {
  const heading = `${name}: ${value}${note ? ` (${note})` : ''}`;
  const cells = [];
  for (const span of spans) {
    const { size, hex, meaning, isFraming } = span;
    const ring = (i: number) => changed({ isChanged: span.changed?.includes(i) });
    const kind = `${isFraming ? 'framing' : ''}.${span.reach === undefined ? '' : 'reach'}`;
    const bytes = bytesIn(hex);
    for (const [i, byte] of bytes.entries()) {
      const code = Number.parseInt(byte, 16);
      const tip = `${heading}\n${meaning}\nbyte ${offset + i} · ${byte} · ${binary(code, 8)}${encoding ? ` · ${encoding}` : ''}`;
      cells.push(html(`span.byte.${kind}.${ring(i)}`, { 'data-tip': tip }, byte));
    }
    if (size > bytes.length)
      cells.push(html(`span.byte.framing.${ring(bytes.length)}`, {}, `+${size - bytes.length}`));
    offset += size;
  }
  return html(
    `div.field.${role}`,
    { 'data-at': at, 'data-name': name },
    html('div.bytes', {}, cells),
    html('div.text', {}, shortened(value, 48)),
    html('div.caption', {}, caption),
  );
}

/** Bytes coloured by role, with each group of fields in a frame. `classOf` may mark a group. */
export function drawFields(fields: Captioned[], classOf = (_group: string) => ''): HTMLElement {
  const groups: Captioned[][] = [];
  for (const [i, field] of fields.entries()) {
    if (field.group !== fields[i - 1]?.group) groups.push([]);
    groups[groups.length - 1].push(field);
  }
  const frame = (own: Captioned[]) =>
    html(
      `div.group.${classOf(own[0].group)}`,
      {},
      html('h4', {}, own[0].group),
      html('div.fields', {}, own.map(drawField)),
    );
  return html('div.groups', {}, groups.map(frame));
}

export function drawBlock({ format, size, fields }: Block, title = 'Bytes'): HTMLElement {
  return figure(title, `${format}, ${plural(size, 'byte')}`, drawFields(fields));
}
