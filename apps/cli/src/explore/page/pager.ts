// The ways to the rest of a value. A control keeps the focus through a redrawing by its `data-handle`.
import type { Anatomy } from '../../anatomy/model';
import { formatCount } from '../../common/text';
import { type Child, html } from './dom';
import type { Easel } from './draw/shapes';

export function drawPartSwitch({ parts }: Anatomy, { turnTo }: Easel): Child {
  const button = (part: string) => {
    const state = { 'aria-pressed': `${part === parts?.current}`, 'data-handle': `part ${part}` };
    return html('button', { type: 'button', name: part, ...state, click: () => turnTo(0, part) }, part);
  };
  return parts && html('div.parts', { role: 'group', 'aria-label': 'Show as' }, parts.all.map(button));
}

function drawJump({ seeks }: Anatomy, { jumpTo }: Easel): Child {
  const hint = seeks ? `Go to ${seeks}, or #position` : 'Go to position';
  const input = html<HTMLInputElement>('input', {
    'data-handle': 'jump',
    'aria-label': hint,
    placeholder: hint,
    autocomplete: 'off',
    autocapitalize: 'off',
    spellcheck: 'false',
    enterkeyhint: 'go',
  });
  const submit = (event: Event) => {
    event.preventDefault();
    if (input.value !== '') jumpTo(input.value);
  };
  return html('form', { submit }, input);
}

export function drawPager(anatomy: Anatomy, easel: Easel): Child {
  const { from, count, total, unit } = anatomy.page;
  if (count === total) return undefined;
  const positions = [...new Set([from, from + count - 1])].map(formatCount).join('–');
  const button = (name: string, position: number, isUseful: boolean) => {
    const click = isUseful && (() => easel.turnTo(position));
    return html(
      'button',
      { type: 'button', name, 'data-handle': name, 'aria-disabled': !isUseful, click },
      name,
    );
  };
  return html(
    'nav.pager',
    { 'aria-label': 'Pages of the value' },
    button('First', 0, from > 0),
    button('Earlier', from - 1, from > 0),
    button('Later', from + count, from + count < total),
    button('Last', total - 1, from + count < total),
    html('span', {}, `#${positions} of ${formatCount(total)} ${unit}`),
    drawJump(anatomy, easel),
  );
}
