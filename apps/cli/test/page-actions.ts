import { textOf } from './browser';

/** Waits until the page has no work in hand. */
export function settled(page) {
  return page.waitForFunction(() => !document.querySelector('.working, [aria-busy=true]'));
}

/** The names that the list shows for a filter. */
export async function filterKeys(page, filter) {
  await page.fill('[type=search]', filter);
  await settled(page);
  return (await textOf(page, '.key code')).split(' | ').filter(Boolean);
}

/** Whether all of an element is within the window, or within another element. */
export function isInView(page, selector, within) {
  return page.evaluate(
    ([selector, within]) => {
      const inner = document.querySelector(selector).getBoundingClientRect();
      const outer =
        document.querySelector(within)?.getBoundingClientRect() ?? new DOMRect(0, 0, innerWidth, innerHeight);
      const spares = [
        inner.left - outer.left,
        inner.top - outer.top,
        outer.right - inner.right,
        outer.bottom - inner.bottom,
      ];
      return inner.height > 0 && spares.every((spare) => spare > -1);
    },
    [selector, within],
  );
}

/** Presses Save, and gives the bytes that the browser stored. */
export async function save(browser, page) {
  await page.click('.save');
  return browser.downloaded();
}

export async function pick(page, path) {
  await page.setInputFiles('[type=file]', path);
  await settled(page);
}

export async function drop(page, name, bytes) {
  await page.evaluate(
    ([name, text]) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([Uint8Array.from(text, (byte) => byte.charCodeAt(0))], name));
      document.body.dispatchEvent(new DragEvent('drop', { dataTransfer, bubbles: true, cancelable: true }));
    },
    [name, Buffer.from(bytes).toString('latin1')],
  );
  await settled(page);
}
