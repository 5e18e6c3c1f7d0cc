// The only way that the page makes elements. Strings become text nodes, so users' bytes are never read as markup.

export type Child = Node | string | false | undefined | Child[];

type Attributes = Record<string, string | number | boolean | undefined | ((event: Event) => void)>;

/** `selector` is a tag and its classes, as in `rect.cell`. An attribute whose value is a function is a listener. */
function build(namespace: string, selector: string, attributes: Attributes, children: Child[]): Element {
  const [tag, ...classes] = selector.split('.');
  const element = document.createElementNS(`http://www.w3.org/${namespace}`, tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === 'function') element.addEventListener(name, value);
    else if (value !== undefined && value !== false) element.setAttribute(name, `${value}`);
  }
  element.classList.add(...classes.filter(Boolean));
  return fill(element, children);
}

export function html<Type = HTMLElement>(
  selector: string,
  attributes: Attributes = {},
  ...children: Child[]
): Type {
  return build('1999/xhtml', selector, attributes, children) as Type;
}

export function svg(selector: string, attributes: Attributes = {}, ...children: Child[]): Element {
  return build('2000/svg', selector, attributes, children);
}

function flatten(child: Child): (Node | string)[] {
  return Array.isArray(child) ? child.flatMap(flatten) : child ? [child] : [];
}

export function fill(element: Element, ...children: Child[]): Element {
  element.replaceChildren(...flatten(children));
  return element;
}

export function shortened(text: string, length: number): string {
  const characters = [...text];
  return characters.length <= length ? text : `${characters.slice(0, length - 1).join('')}…`;
}
