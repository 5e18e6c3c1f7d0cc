const renewals: (() => void)[] = [];

/**
 * A slice or cursor that a whole module reuses, and that nobody needs between two calls. It goes on
 * pointing at what it last read, which would keep a dropped page or a whole heap alive but for `clearScratch`.
 */
export function scratch<Tool extends object>(make: () => Tool): Tool {
  const tool = make();
  renewals.push(() => Object.assign(tool, make()));
  return tool;
}

/** Only for a task of its own, such as a timer's. */
export function clearScratch(): void {
  for (const renew of renewals) renew();
}
