// Whatever has a `data-tip` explains itself under the pointer or the focus. Its first line is a heading.
import { fill, html } from './dom';

const MARGIN = 8;
const MOVES: Record<string, number> = {
  ArrowLeft: -1,
  ArrowRight: 1,
  ArrowUp: -8,
  ArrowDown: 8,
  Home: -Infinity,
  End: Infinity,
};

const tipsIn = (figure: Element) => [...figure.querySelectorAll<HTMLElement>('[data-tip]')];

/** Makes each figure one stop of the Tab key. The arrow keys move within it. */
export function makeFocusable(root: Element): void {
  for (const figure of root.querySelectorAll('figure')) {
    for (const [index, item] of tipsIn(figure).entries()) {
      item.tabIndex = index === 0 ? 0 : -1;
      item.role ??= 'img';
      item.ariaLabel = item.dataset.tip ?? null;
    }
  }
}

function onKey(event: KeyboardEvent): void {
  const item = event.target as HTMLElement;
  const figure = item.closest('figure');
  if (!figure || item.dataset.tip === undefined || event.altKey || event.metaKey) return;
  if (event.key === 'Enter' || event.key === ' ') {
    item.dispatchEvent(new MouseEvent('click', { bubbles: true }));
  } else if (event.key in MOVES) {
    const items = tipsIn(figure);
    items[Math.max(0, Math.min(items.length - 1, items.indexOf(item) + MOVES[event.key]))].focus();
  } else {
    return;
  }
  event.preventDefault();
}

export function tooltipFor(root: HTMLElement): HTMLElement {
  const tooltip = html('div.tooltip', { role: 'tooltip', hidden: true });
  const show = (target: EventTarget | null) => {
    const item = (target as Element | null)?.closest<HTMLElement>('[data-tip]');
    tooltip.hidden = !item;
    if (!item) return;
    fill(
      tooltip,
      item.dataset.tip?.split('\n').map((line) => html('div', {}, line)),
    );
    const { left, top, bottom } = item.getBoundingClientRect();
    const above = top - tooltip.offsetHeight - MARGIN;
    tooltip.style.left = `${Math.max(MARGIN, Math.min(left, innerWidth - tooltip.offsetWidth - MARGIN))}px`;
    tooltip.style.top = `${above > 0 ? above : bottom + MARGIN}px`;
  };
  for (const name of ['pointerover', 'focusin']) root.addEventListener(name, ({ target }) => show(target));
  for (const name of ['pointerleave', 'focusout']) root.addEventListener(name, () => show(null));
  root.addEventListener('scroll', () => show(root.querySelector(':focus')), true);
  root.addEventListener('keydown', (event) => (event.key === 'Escape' ? show(null) : onKey(event)));
  new MutationObserver(() => show(root.querySelector(':focus'))).observe(root, { childList: true });
  return tooltip;
}
