// Looks over the explorer's stage from inside the page, since a round trip to a browser is slow.

/** Runs in the page, so it uses nothing from outside itself. It gives the page a `survey`. */
export function installSurvey() {
  const stage = document.querySelector('.stage');
  const all = (selector, root = stage) => [...root.querySelectorAll(selector)];
  const nameOf = (item) => `${item.tagName}.${item.classList} "${item.textContent.slice(0, 30)}"`;

  /** Of its letters alone: Firefox's client rectangle takes in a halo too. */
  function boxOf(label) {
    const [{ x, y, width, height }, matrix] = [label.getBBox(), label.getScreenCTM()];
    const corner = new DOMPoint(x, y).matrixTransform(matrix);
    return new DOMRect(corner.x, corner.y, width * matrix.a, height * matrix.d);
  }

  function collisions(labels) {
    const boxes = labels.map(boxOf);
    const overlap = (a, b) =>
      Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1 &&
      Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 4;
    return labels.flatMap((label, i) => {
      const other = boxes.findIndex((box, j) => j > i && overlap(boxes[i], box));
      return other < 0 ? [] : `${nameOf(label)} is under ${nameOf(labels[other])}`;
    });
  }

  /** Whatever overflows, is too small to read, or hides something else. A fresh drawing must also show its subject. */
  function misfits(isFresh = false) {
    const faults = stage.scrollWidth > stage.clientWidth ? ['the stage scrolls sideways'] : [];
    if (stage.getBoundingClientRect().right > innerWidth) faults.push('the stage leaves the window');
    const marks = all('.drawing :is(.changed, .found, .taken)').map((item) => item.getBoundingClientRect());
    const view = stage.getBoundingClientRect();
    if (
      isFresh &&
      marks.length > 0 &&
      !marks.some(({ top, bottom }) => top >= view.top && bottom <= view.bottom)
    )
      faults.push('nothing that is marked is in view');
    for (const figure of all('figure')) {
      const frame = figure.getBoundingClientRect();
      for (const item of all('*', figure)) {
        const { left, right, top, bottom, width } = item.getBoundingClientRect();
        const isInside =
          left >= frame.left && right <= frame.right && top >= frame.top && bottom <= frame.bottom;
        if (width > 0 && !isInside) faults.push(`${nameOf(item)} leaves its figure`);
      }
    }
    for (const canvas of all('svg')) {
      const scale = canvas.getBoundingClientRect().width / canvas.viewBox.baseVal.width;
      const labels = all('text', canvas).filter((label) => label.textContent.trim() !== '');
      const small = labels.find((label) => Number.parseFloat(getComputedStyle(label).fontSize) * scale < 8.9);
      faults.push(...(small ? [`${nameOf(small)} is too small`] : []), ...collisions(labels));
    }
    return faults.slice(0, 5);
  }

  /** Its own name, its group's unless that is only a position, and the key of its node if that has one. */
  function identityOf(field) {
    const key = all('[data-name=ms] .text, [data-name=seq] .text', field.closest('figure'));
    const group = field.closest('.group').firstChild.textContent.replace(/^#\d+| \(deleted\)/, '');
    return [...key.map((part) => part.textContent), group, field.dataset.name.replace(/–\d+$/, '')].join(' ');
  }

  const readField = (field) => ({
    name: identityOf(field),
    text: field.querySelector('.text').textContent,
    bytes: all('.byte', field).map((byte) => byte.textContent),
    rings: all('.byte', field).map((byte) => byte.matches('.changed')),
  });

  function readPage(selector) {
    return {
      label: stage.querySelector('.pager span')?.textContent,
      positions: [...new Set(all('[data-at]').map((item) => Number(item.dataset.at)))],
      texts: selector ? all(selector).map((item) => item.textContent) : [],
      fields: all('.drawing .field').map(readField),
      items: all('.drawing :is([data-tip], [data-at], .changed):not(.byte, .field)').map((item) => ({
        looks: `${item.dataset.tip} ${item.textContent}`,
        isRinged: item.matches('.changed'),
      })),
    };
  }

  function press(name) {
    const button = stage.querySelector(`.pager [name=${name}]:not([aria-disabled=true])`);
    button?.click();
    return button !== null;
  }

  /** Presses one button, then another for as long as it leads on, and reads each page. */
  function walk(start, onward, read, limit = Number.POSITIVE_INFINITY) {
    const pages = [];
    press(start);
    do pages.push(read());
    while (pages.length < limit && press(onward));
    return pages;
  }

  /** Starting from the first step of the first tour. */
  function eachStep(count, read) {
    return Array.from({ length: count }, (_, index) => {
      const result = { title: document.querySelector('.words h2').textContent, ...read(index) };
      document.querySelector('.primary').click();
      return result;
    });
  }

  const piecesOf = (node) => node.data ?? [...node.childNodes].flatMap(piecesOf);
  const textOf = (selector) =>
    all(selector, document)
      .map((item) => piecesOf(item).join(' '))
      .join(' | ');

  globalThis.survey = { misfits, readPage, walk, eachStep, textOf };
}
